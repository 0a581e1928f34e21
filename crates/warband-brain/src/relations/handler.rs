//! The handler `regard`.

use warband_behavior::{ActionTracker, HandlerCall, Handlers};
use warband_core::{Entity, Name, Problem, Schedule, Tick, Type, Value};
use warband_expr::{Accepts, Expr, Program, Signature, Vocabulary, Word};
use warband_world::{Commit, Status, SystemId};

use super::{Attitude, Relations};

const AS: usize = 1;
const SHIFT: usize = 2;
const SECONDS: usize = 3;
const SCOPE: usize = 4;
const BOTH_SIDES: Name = Name::new("both_sides");

/// A change of attitude that a call of `regard` asks for.
pub struct Regard {
    holder: Entity,
    about: Entity,
    between_sides: bool,
    /// What it is set to before the shift. With none, it is shifted from whatever it is by then.
    number: Option<f32>,
    /// What it was when the handler ran.
    was: f32,
    shift: Option<f32>,
    until: Tick,
}

pub(super) fn declare(vocabulary: &mut Vocabulary) {
    vocabulary.list("attitude", Attitude::ALL.map(Attitude::name));
    vocabulary.list("scope", ["target", "its_side", "both_sides"]);
    vocabulary.stock(Word::Handler, "regard", Signature::new(SystemId::Relations.source(), 0), |signature| {
        signature
            .param("target", Type::Id)
            .optional("as", Accepts::name("attitude"), Value::Missing)
            .optional("shift", Type::Number, Value::Missing)
            .optional("seconds", Type::Number, Value::Missing)
            .optional("scope", Accepts::name("scope"), Value::Missing);
    });
}

impl Handlers for Relations {
    type Intent = Regard;

    fn handle(&self, _: u32, tracker: &mut ActionTracker<'_>, intents: &mut Vec<Regard>) -> Status {
        let agent = tracker.agent();
        let target = tracker.target();
        let reader = tracker.reader();
        let outlook = self.outlook(agent, reader);
        let scope = tracker.arg_at(SCOPE).name();
        let between_sides = scope == BOTH_SIDES;
        let is_wide = between_sides || scope == const { Name::new("its_side") };
        let holder = if between_sides { outlook.group(agent) } else { agent };
        let about = if is_wide { outlook.group(target) } else { target };
        let seconds = tracker.arg_at(SECONDS).some().map(Value::number);
        if about == Entity::NONE || about == holder {
            return tracker.fail("its target is missing, or is itself or its own side");
        }
        if between_sides && seconds.is_some() {
            return tracker.fail("a change between sides cannot have `seconds`");
        }
        intents.push(Regard {
            holder,
            about,
            between_sides,
            number: Attitude::named(tracker.arg_at(AS).name()).map(f32::from),
            was: outlook.towards(target),
            shift: tracker.arg_at(SHIFT).some().map(Value::number),
            until: seconds.map_or(Schedule::NEVER, |seconds| reader.now.saturating_add(reader.rate.ticks(seconds))),
        });
        Status::Done
    }
}

impl Relations {
    /// Checks what the signature of `regard` cannot say: that an attitude between sides has no term.
    pub fn check_call(call: &HandlerCall, program: &Program) -> Result<(), Problem> {
        let args = call.args.exprs();
        let is_timed = call.handler.address.source == SystemId::Relations.source() && args[SECONDS] != Expr::MISSING;
        if is_timed && program.as_constant(args[SCOPE]) == Some(BOTH_SIDES.into()) {
            let problem = Problem::new("`regard` takes no `seconds` with the scope `both_sides`");
            return Err(problem.help("use `its_side`, or undo it later with a `regard` that has no `as` or `shift`"));
        }
        Ok(())
    }

    /// Makes a change that a handler asked for.
    pub fn apply(&mut self, regard: &Regard, commit: &mut Commit<'_>) {
        let Regard { holder, about, between_sides, .. } = *regard;
        // Several agents may shift one attitude in a tick, and all their shifts count.
        let stored =
            if between_sides { self.between_sides(holder, about) } else { self.overrides.row(holder).get(about) };
        let shifted = regard.shift.map(|shift| regard.number.or(stored).unwrap_or(regard.was) + shift);
        match (shifted.or(regard.number), between_sides) {
            (Some(number), true) => self.set_sides(holder, about, number),
            (None, true) => self.reset_sides(holder, about),
            (Some(number), false) => self.set(holder, about, number, regard.until, commit),
            (None, false) => self.reset(holder, about, commit),
        }
    }
}
