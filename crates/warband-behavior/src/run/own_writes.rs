//! Lets an agent read at once what it writes. Others see it when the tick's trackers have all run.

use warband_core::{Entity, Value};
use warband_expr::{Address, Contexts, Filtered, Query, Reader, Source};
use warband_world::{SOURCES, SystemId, WorldReader};

/// The attributes that an agent has given itself in this turn.
#[derive(Default)]
pub(super) struct OwnWrites(Vec<(Address, Value)>);

impl OwnWrites {
    #[inline]
    pub(super) fn clear(&mut self) {
        self.0.clear();
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn set(&mut self, address: Address, value: Value) {
        self.0.retain(|(known, _)| *known != address);
        self.0.push((address, value));
    }

    /// Runs `read` over the world with these in it.
    #[inline(always)]
    pub(super) fn over<T>(
        &self,
        reader: &WorldReader<'_>,
        agent: Entity,
        read: impl FnOnce(&WorldReader<'_>) -> T,
    ) -> T {
        let (overlays, mut sources, expressions, overlaid);
        let reader = if self.is_empty() {
            reader
        } else {
            let overlay = |source| Overlay { written: self, agent, source, under: reader.sources[usize::from(source)] };
            overlays = [SystemId::BehaviorStates.source(), SystemId::Variables.source()].map(overlay);
            sources = [reader.sources[0]; SOURCES];
            sources.copy_from_slice(reader.sources);
            overlays.iter().for_each(|overlay| sources[usize::from(overlay.source)] = overlay);
            expressions = Reader { sources: &sources, ..**reader };
            overlaid = WorldReader { expressions: &expressions, ..*reader };
            &overlaid
        };
        read(reader)
    }
}

struct Overlay<'a> {
    written: &'a OwnWrites,
    agent: Entity,
    source: u8,
    under: &'a dyn Source,
}

impl Source for Overlay<'_> {
    fn attribute(&self, index: u32, of: Entity, reader: &Reader<'_>) -> Value {
        let address = Address { source: self.source, index };
        let written = self.written.0.iter().find(|(known, _)| of == self.agent && *known == address);
        written.map_or_else(|| self.under.attribute(index, of, reader), |&(_, value)| value)
    }

    fn input(&self, index: u32, args: &[Value], reader: &Reader<'_>) -> Value {
        self.under.input(index, args, reader)
    }

    fn fetch(&self, index: u32, query: &Query<'_>, out: &mut Contexts) -> Filtered {
        self.under.fetch(index, query, out)
    }
}
