//! What an action or a goal claims.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use warband_core::{Entity, Name, OrName, Problems, Type};
use warband_expr::{Expr, Formula, Names, Reader, Scope};
use warband_world::Rules;

use crate::total::Total;

/// A slot or quantity that an action holds while it runs, or a goal while it is pursued.
///
/// A bare name claims the target's one slot of that name.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ClaimDef {
    /// What is claimed, such as `seat` or `gold`.
    pub name: String,
    /// Whose it is. `target` by default.
    #[serde(default)]
    pub of: Option<Formula>,
    /// How much is claimed, 0 or more. 1 by default.
    #[serde(default)]
    pub amount: Option<Formula>,
    /// How much there is for all to claim. 1 by default.
    #[serde(default)]
    pub capacity: Option<Formula>,
}

impl From<&str> for ClaimDef {
    fn from(name: &str) -> Self {
        Self { name: name.to_owned(), of: None, amount: None, capacity: None }
    }
}

/// The checked claims of one action or goal.
#[derive(Default)]
pub struct ClaimList(pub(crate) Vec<CompiledClaim>);

pub(crate) struct CompiledClaim {
    pub(crate) key: ClaimKey,
    pub(crate) of: Expr,
    pub(crate) amount: Expr,
    pub(crate) capacity: Expr,
}

/// Which resource a claim is on. If new specs change it, what was granted under the old ones no longer serves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClaimKey {
    pub(crate) name: Name,
    /// The text of its `of`.
    pub(crate) of: Name,
}

/// A claim with its expressions evaluated.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Want {
    /// Whose resource it is.
    pub owner: Entity,
    /// The resource's name.
    pub name: Name,
    /// How much is wanted.
    pub amount: f32,
    /// How much there is for all to claim.
    pub capacity: f32,
}

impl Want {
    #[inline]
    pub(crate) fn fits_beside(&self, held: Total) -> bool {
        let is_known = self.owner != Entity::NONE && !self.amount.is_nan() && !self.capacity.is_nan();
        is_known && (self.amount <= 0.0 || held.has_room(self.amount, self.capacity))
    }
}

impl ClaimList {
    /// Checks a list of claims.
    pub fn compile(defs: &[OrName<ClaimDef>], names: Names<'_>, rules: &mut Rules, problems: &mut Problems) -> Self {
        let claim = |(index, def): (usize, &OrName<ClaimDef>)| {
            let name = rules.lasting_name(&def.name);
            let mut compile = |key, formula: &Option<Formula>, default: &str, ty: Type| {
                let formula = formula.clone().unwrap_or_else(|| default.into());
                problems.at(index, |problems| rules.program.compile(key, &formula, ty, names, problems))
            };
            CompiledClaim {
                key: ClaimKey { name, of: Name::new(def.of.as_ref().map_or("target", |of| &of.0)) },
                of: compile("of", &def.of, "target", Type::Id),
                amount: compile("amount", &def.amount, "1", Type::Number),
                capacity: compile("capacity", &def.capacity, "1", Type::Number),
            }
        };
        Self(defs.iter().enumerate().map(claim).collect())
    }

    /// Whether it claims nothing.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// What it claims for one agent and context.
    pub fn wants(&self, reader: &Reader<'_>, scope: &Scope<'_>) -> impl Iterator<Item = Want> {
        self.0.iter().map(move |claim| Want {
            owner: reader.id(claim.of, scope),
            name: claim.key.name,
            amount: reader.number(claim.amount, scope),
            capacity: reader.number(claim.capacity, scope),
        })
    }

    /// Which resources it claims, in a form that can be saved.
    pub fn keys(&self) -> Vec<ClaimKey> {
        self.0.iter().map(|claim| claim.key).collect()
    }
}
