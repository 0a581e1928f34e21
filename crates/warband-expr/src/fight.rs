//! `fight_outcome`: reads two lists of units, and asks the combat model who wins.

mod model;

use warband_core::{Entity, Name, Value, math};

use self::model::{Army, Fighter};
use crate::aggregate::EnclosingScope;
use crate::{Contexts, Expr, Fetch, Locals, Program, Reader, Reads, Scope};

/// The local through which `combat_bonus` gets its second unit. No spec can write this name.
pub(crate) const VICTIM: Name = Name::new("combat victim");

/// A checked call of `fight_outcome`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fight {
    /// Each side's list, and how much each of its members counts.
    pub(crate) sides: [(Fetch, Expr); 2],
    /// Of `it`: health, damage, interval, range, speed, armour and size.
    pub(crate) figures: [Expr; 7],
    pub(crate) kind: Expr,
    /// The factor on the damage that `it` does to the [`VICTIM`].
    pub(crate) bonus: Expr,
}

impl Fight {
    /// The expressions that are read for each member.
    pub(crate) fn inner(&self) -> impl Iterator<Item = Expr> {
        self.figures.into_iter().chain([self.kind, self.bonus, self.sides[0].1, self.sides[1].1])
    }

    pub(crate) fn lists(&self) -> impl Iterator<Item = &Fetch> {
        self.sides.iter().map(|(list, _)| list)
    }

    /// What the expressions for each member read, but for the victim, which is supplied here.
    pub(crate) fn inner_reads(&self, program: &Program) -> Reads {
        let of = |expr| program.reads(expr).without(if expr == self.bonus { Reads::LOCALS } else { Reads::NOTHING });
        self.inner().fold(Reads::NOTHING, |reads, expr| reads | of(expr))
    }

    #[inline(never)]
    pub(crate) fn evaluate(&self, reader: &Reader<'_>, scope: &Scope<'_>) -> f32 {
        let enclosing = EnclosingScope(scope);
        let inner = Scope { locals: &enclosing, ..*scope };
        let armies = self.sides.each_ref().map(|(list, weight)| {
            let mut army = Army::default();
            Contexts::with_spare(|members| {
                list.run(reader, scope, members);
                for &it in members.targets() {
                    army.extend(self.fighter(*weight, reader, &Scope { it, ..inner }));
                }
            });
            army
        });
        model::outcome(armies, |it, victim| {
            let locals = &WithVictim { victim, enclosing: &enclosing };
            Some(reader.number(self.bonus, &Scope { it, locals, ..inner })).filter(|it| !it.is_nan()).unwrap_or(1.0)
        })
    }

    /// The member `it`, unless it does not count or can do no harm.
    fn fighter(&self, weight: Expr, reader: &Reader<'_>, scope: &Scope<'_>) -> Option<Fighter> {
        /// Keeps sums and products of the figures finite.
        const MOST: f32 = 1e9;
        let positive = |expr| Some(reader.number(expr, scope)).filter(|&it| it > 0.0).map(|it| math::min(it, MOST));
        let [health, damage, interval, range, speed, armour, size] = self.figures;
        Some(Fighter {
            count: positive(weight)?,
            damage: positive(damage)?,
            health: positive(health)?,
            interval: positive(interval).map_or(1.0, |seconds| math::max(seconds, 1.0 / MOST)),
            range: positive(range).unwrap_or(0.0),
            speed: positive(speed).unwrap_or(0.0),
            armour: positive(armour).unwrap_or(0.0),
            size: positive(size).unwrap_or(0.0),
            kind: reader.id(self.kind, scope),
            example: scope.it,
        })
    }
}

struct WithVictim<'a> {
    victim: Entity,
    enclosing: &'a EnclosingScope<'a>,
}

impl Locals for WithVictim<'_> {
    fn get(&self, name: Name) -> Value {
        if name == VICTIM { self.victim.into() } else { self.enclosing.get(name) }
    }

    fn outer_it(&self) -> Entity {
        self.enclosing.outer_it()
    }
}
