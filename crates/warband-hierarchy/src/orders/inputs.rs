//! What expressions can ask about orders and reports.

use warband_core::{Entity, Name, Type, Value};
use warband_expr::{Accepts, Key, Signature, Vocabulary, Word};
use warband_world::{SystemId, SystemInputs, WorldReader};

use super::{OrderState, Orders};

// The keys of the context come first.
const ORDER: u32 = 4;
const ISSUER: u32 = 5;
const PRIORITY: u32 = 6;
const AGE: u32 = 7;
const HELD: u32 = 8;
const REPORT: u32 = 9;
const REPORT_ORDER: u32 = 10;
const REPORT_AGE: u32 = 11;
const ORDERED: u32 = 12;

const NONE: Name = Name::new("none");
/// The name of each [`OrderState`].
const STATES: [Name; 7] = {
    let (mut names, mut at) = ([NONE; 7], 0);
    while at < names.len() {
        names[at] = Name::new(OrderState::ALL[at].name());
        at += 1;
    }
    names
};

pub(super) fn declare(vocabulary: &mut Vocabulary) {
    let attribute = |index, gives: Accepts| Signature::attribute(SystemId::Orders.source(), index, gives);
    for (index, key) in (0..).zip(Key::ALL) {
        vocabulary.stock(Word::Input, &format!("order.{}", key.name()), attribute(index, key.type_of().into()), |_| {});
    }
    for (name, index, gives) in [
        ("order", ORDER, Accepts::name("order")),
        ("order.issuer", ISSUER, Type::Id.into()),
        ("order.priority", PRIORITY, Type::Number.into()),
        ("order.age", AGE, Type::Number.into()),
        ("orders", HELD, Type::Number.into()),
        ("report", REPORT, Accepts::name("report")),
        ("report.order", REPORT_ORDER, Accepts::name("order")),
        ("report.age", REPORT_AGE, Type::Number.into()),
    ] {
        vocabulary.stock(Word::Input, name, attribute(index, gives), |_| {});
    }
    vocabulary.stock(Word::Input, "ordered", attribute(ORDERED, Type::Number.into()), |signature| {
        signature.param("order", Accepts::name("order"));
    });
}

impl SystemInputs for Orders {
    fn attribute(&self, index: u32, of: Entity, reader: &WorldReader<'_>) -> Value {
        let Some(slot) = reader.entities.slot(of) else { return Value::Missing };
        let queue = &self.queues[slot];
        let order = self.queues[slot].in_force();
        let age = |since| reader.rate.seconds(reader.now.saturating_sub(since));
        match index {
            ORDER => order.map_or(NONE, |order| self.definition(order).name).into(),
            ISSUER => order.map(|order| self.issuer(order)).into(),
            PRIORITY => order.map(|order| order.priority).into(),
            AGE => order.map(|order| age(order.since)).into(),
            HELD => (queue.orders.len() as f32).into(),
            REPORT => queue.reported.map_or(NONE, |state| STATES[state as usize]).into(),
            REPORT_ORDER => {
                queue.reported.map_or(NONE, |_| self.definitions[usize::from(queue.reported_order)].name).into()
            }
            REPORT_AGE => queue.reported.map(|_| age(queue.reported_at)).into(),
            key => order
                .filter(|order| !order.target_status.is_gone())
                .map(|order| order.context.get(Key::ALL[key as usize]))
                .into(),
        }
    }

    fn input(&self, _: u32, args: &[Value], _: &WorldReader<'_>) -> Value {
        let open = |issuer| self.index.open.get(&(issuer, args[1].name())).map_or(0.0, |&open| open as f32);
        args[0].id().some().map(open).into()
    }
}
