mod node;

use std::ops::BitOr;

use hashbrown::{HashMap, HashSet, HashTable};
use warband_core::{Entity, Name, Problem, Problems, Step, Type, Value};

pub use self::node::Node;
use crate::check::{NamedExpressions, TypeChecker, report};
use crate::{Accepts, Address, Builtin, Formula, Key, Vocabulary, Word};

/// The most nodes that a program may have when a further expression is checked.
pub(crate) const MAX_OPERATIONS: usize = 1_000_000;

/// A checked expression: a node of its [`Program`]. Equal expressions are the same node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Expr(u32);

impl Expr {
    /// The missing value, which stands in for an expression that had problems.
    pub const MISSING: Self = Self(0);

    /// The node's place in its program. Operands come before what uses them.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// What an expression depends on, besides the world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Reads(u8);

impl Reads {
    /// Only the world.
    pub const NOTHING: Self = Self(0);
    /// The agent.
    pub const AGENT: Self = Self(1);
    /// The context's target.
    pub const TARGET: Self = Self(2);
    /// The context's other keys.
    pub const OTHER_KEYS: Self = Self(4);
    /// Any key of the context.
    pub const CONTEXT: Self = Self(2 | 4);
    /// The running action's locals.
    pub const LOCALS: Self = Self(8);
    pub(crate) const IT: Self = Self(16);
    pub(crate) const OUTER_IT: Self = Self(32);

    /// Whether any of `these` is read.
    #[inline]
    pub const fn any(self, these: Self) -> bool {
        self.0 & these.0 != 0
    }

    pub(crate) const fn without(self, these: Self) -> Self {
        Self(self.0 & !these.0)
    }

    /// What an aggregate reads, if its expression for each member reads this.
    fn seen_from_outside(self) -> Self {
        self.without(Self::IT | Self::OUTER_IT) | if self.any(Self::OUTER_IT) { Self::IT } else { Self::NOTHING }
    }
}

impl BitOr for Reads {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// The names that an expression may use where it stands, besides `self` and the vocabulary.
#[derive(Clone, Copy, Debug, Default)]
pub struct Names<'a> {
    /// Whether there is a context.
    pub context: bool,
    /// Other names for `target`, such as `door`.
    pub aliases: &'a [String],
    /// Whether an action is running, so that its locals can be read.
    pub locals: bool,
}

impl Names<'_> {
    /// Only the agent.
    pub const AGENT: Self = Self { context: false, aliases: &[], locals: false };
    /// The agent and a context.
    pub const CONTEXT: Self = Self { context: true, ..Self::AGENT };
}

#[derive(Clone, Copy, Debug)]
struct NodeInfo {
    ty: Type,
    reads: Reads,
    expensive: bool,
}

/// How large an expression is, with the parts that it shares counted each time. Each count stops at its greatest value.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ExprSize {
    pub(crate) operations: u32,
    pub(crate) depth: u16,
    /// How deep its aggregates nest.
    pub(crate) aggregates: u8,
}

/// Every expression of a set of specs, checked against one [`Vocabulary`].
#[derive(Clone, Debug)]
pub struct Program {
    vocabulary: Vocabulary,
    nodes: Vec<Node>,
    infos: Vec<NodeInfo>,
    sizes: Vec<ExprSize>,
    pub(crate) named: NamedExpressions,
    interned: HashMap<(Node, Type), Expr>,
    texts: HashTable<(Name, String)>,
    used: HashSet<(Word, Address)>,
    position: Option<Address>,
    footprint: Option<Address>,
}

impl Program {
    /// An empty program over these names.
    pub fn new(vocabulary: Vocabulary) -> Self {
        let is_position = |signature: &&crate::Signature| signature.gives == Some(Type::Position.into());
        let footprint = vocabulary.get(Word::Input, "footprint").filter(is_position);
        let mut texts = HashTable::new();
        vocabulary.listed().for_each(|text| _ = intern(&mut texts, text));
        let mut program = Self {
            footprint: footprint.filter(|signature| signature.params.len() == 1).map(|signature| signature.address),
            position: vocabulary.get(Word::Input, "position").filter(is_position).map(|signature| signature.address),
            texts,
            vocabulary,
            nodes: Vec::new(),
            infos: Vec::new(),
            sizes: Vec::new(),
            named: NamedExpressions::default(),
            interned: HashMap::new(),
            used: HashSet::new(),
        };
        program.add(Node::Number(f32::NAN.to_bits()), Type::Number);
        program
    }

    /// Checks an expression over the agent and a context.
    pub fn parse(&mut self, text: &str, wanted: impl Into<Accepts>) -> Result<Expr, Problem> {
        TypeChecker::new(self, Names::CONTEXT, 0).text(text, &wanted.into())
    }

    /// Checks the expression found at `step`. If it has a problem, notes that and gives [`Expr::MISSING`].
    pub fn compile(
        &mut self,
        step: impl Into<Step>,
        formula: &Formula,
        wanted: impl Into<Accepts>,
        names: Names<'_>,
        problems: &mut Problems,
    ) -> Expr {
        problems.at(step, |problems| {
            let checked = TypeChecker::new(self, names, problems.purpose()).text(&formula.0, &wanted.into());
            report(checked, problems)
        })
    }

    /// The expression that is always `value`.
    pub fn constant(&mut self, value: Value) -> Expr {
        match value {
            Value::Missing => Expr::MISSING,
            Value::Number(_) => self.add(Node::Number(value.number().to_bits()), Type::Number),
            Value::Bool(_) => self.add(Node::Number(value.number().to_bits()), Type::Bool),
            Value::Id(id) => self.add(Node::Name(id), Type::Id),
            Value::Position(at) => {
                let (x, y) = (self.constant(at.x.into()), self.constant(at.y.into()));
                self.add(Node::Builtin(Builtin::Point, x, y), Type::Position)
            }
        }
    }

    /// The value of a plain number, boolean or name.
    pub fn as_constant(&self, expr: Expr) -> Option<Value> {
        match *self.node(expr) {
            Node::Number(bits) => Some(typed(f32::from_bits(bits), self.type_of(expr))),
            Node::Name(name) => Some(name.into()),
            _ => None,
        }
    }

    /// Whether any expression has this name as a constant.
    pub fn mentions(&self, name: Name) -> bool {
        self.interned.contains_key(&(Node::Name(name.id()), Type::Id))
    }

    /// Adds a node whose operands have the right types, or finds its equal.
    pub fn add(&mut self, node: Node, ty: Type) -> Expr {
        let key = (self.folded(node), ty);
        if let Some(&expr) = self.interned.get(&key) {
            return expr;
        }
        if let Node::Attribute(address, _) | Node::Relation(address, ..) | Node::Input(address, _) = key.0 {
            self.note_use(Word::Input, address);
        }
        let expr = Expr(self.nodes.len() as u32);
        self.infos.push(NodeInfo { ty, reads: self.reads_of(&key.0), expensive: self.has_expensive_part(&key.0) });
        self.sizes.push(self.size_of(&key.0));
        self.nodes.push(key.0.clone());
        self.interned.insert(key, expr);
        expr
    }

    /// An expression's last operation.
    #[inline]
    pub fn node(&self, expr: Expr) -> &Node {
        &self.nodes[expr.index()]
    }

    /// An expression's type.
    #[inline]
    pub fn type_of(&self, expr: Expr) -> Type {
        self.infos[expr.index()].ty
    }

    /// What an expression depends on.
    #[inline]
    pub fn reads(&self, expr: Expr) -> Reads {
        self.infos[expr.index()].reads
    }

    /// Whether an expression may take long, so that it is best read only where needed: it has an aggregate, a relation
    /// or an input with arguments in it.
    #[inline]
    pub fn is_expensive(&self, expr: Expr) -> bool {
        self.infos[expr.index()].expensive
    }

    /// Whether any part of an expression is this attribute.
    pub fn has_attribute(&self, expr: Expr, attribute: Address) -> bool {
        let mut visited = HashSet::new();
        let mut pending = vec![expr];
        while let Some(next) = pending.pop() {
            match self.node(next) {
                Node::Attribute(address, _) if *address == attribute => return true,
                node => pending.extend(node.parts().into_iter().filter(|&part| visited.insert(part))),
            }
        }
        false
    }

    /// The names that expressions are checked against.
    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    /// Whether an expression is the distance between the agent and its target.
    pub fn is_distance_to_target(&self, expr: Expr) -> bool {
        let owner = |end| match *self.node(end) {
            Node::Attribute(address, of) if Some(address) == self.position => Some(self.node(of)),
            _ => None,
        };
        let Node::Distance(from, to, _) = *self.node(expr) else { return false };
        let is_from_agent =
            |from, to| matches!((owner(from), owner(to)), (Some(Node::Agent), Some(Node::Key(Key::Target))));
        is_from_agent(from, to) || is_from_agent(to, from)
    }

    /// The `position` attribute, if the game has one.
    #[inline]
    pub fn position(&self) -> Option<Address> {
        self.position
    }

    /// The `footprint` attribute, if the game has one.
    #[inline]
    pub fn footprint(&self) -> Option<Address> {
        self.footprint
    }

    /// Interns a name, which [`text`](Self::text) can then turn back.
    pub fn name(&mut self, text: &str) -> Name {
        intern(&mut self.texts, text)
    }

    /// The text of a name that the specs use.
    #[inline]
    pub fn text(&self, name: impl Into<Entity>) -> Option<&str> {
        let name = Name::from_id(name.into());
        self.texts.find(table_hash(name), |(known, _)| *known == name).map(|(_, text)| text.as_str())
    }

    /// Whether any spec uses this input, fetcher or handler. What nothing uses need not be kept up.
    pub fn uses(&self, word: Word, address: Address) -> bool {
        self.used.contains(&(word, address))
    }

    /// Notes that a spec uses this input, fetcher or handler.
    pub fn note_use(&mut self, word: Word, address: Address) {
        self.used.insert((word, address));
    }

    /// How deep the deepest expression nests.
    pub fn depth(&self) -> usize {
        self.sizes.iter().map(|size| size.depth).max().map_or(0, usize::from)
    }

    pub(crate) fn is_full(&self) -> bool {
        self.nodes.len() > MAX_OPERATIONS
    }

    pub(crate) fn size(&self, expr: Expr) -> ExprSize {
        self.sizes[expr.index()]
    }

    fn size_of(&self, node: &Node) -> ExprSize {
        let inner = match node {
            Node::Aggregate(_, _, each) => Some(self.size(*each).aggregates),
            Node::Fight(fight) => fight.inner().map(|it| self.size(it).aggregates).max(),
            _ => None,
        };
        let mut size = ExprSize { operations: 1, depth: 1, aggregates: inner.map_or(0, |it| it.saturating_add(1)) };
        for operand in node.parts().into_iter().map(|operand| self.size(operand)) {
            size.operations = size.operations.saturating_add(operand.operations);
            size.depth = size.depth.max(operand.depth.saturating_add(1));
            size.aggregates = size.aggregates.max(operand.aggregates);
        }
        size
    }

    fn folded(&self, node: Node) -> Node {
        let number = |expr| self.as_constant(expr).map(Value::number);
        let result = match node {
            Node::Unary(operator, x) => number(x).map(|x| operator.apply(x)),
            Node::Binary(operator, a, b) => number(a).zip(number(b)).map(|(a, b)| operator.apply(a, b)),
            _ => None,
        };
        result.map_or(node, |number| Node::Number(warband_core::math::canonical(number).to_bits()))
    }

    fn reads_of(&self, node: &Node) -> Reads {
        let own = match *node {
            Node::Agent | Node::Roll(..) => Reads::AGENT,
            Node::It => Reads::IT,
            Node::OuterIt => Reads::OUTER_IT,
            Node::Key(Key::Target) => Reads::TARGET,
            Node::Key(_) => Reads::OTHER_KEYS,
            Node::Local(..) => Reads::LOCALS,
            Node::Aggregate(_, ref fetch, each) => fetch.reads(self) | self.reads(each).seen_from_outside(),
            Node::Fight(ref fight) => {
                fight.lists().fold(fight.inner_reads(self).seen_from_outside(), |reads, list| reads | list.reads(self))
            }
            _ => Reads::NOTHING,
        };
        node.operands().into_iter().fold(own, |reads, operand| reads | self.reads(operand))
    }

    fn has_expensive_part(&self, node: &Node) -> bool {
        let operands = node.operands();
        match node {
            Node::Aggregate(..) | Node::Fight(_) | Node::Relation(..) => true,
            Node::Input(..) => !operands.is_empty(),
            _ => operands.into_iter().any(|operand| self.is_expensive(operand)),
        }
    }
}

/// A name is a hash already, but its highest bits are always the same.
#[inline]
fn table_hash(name: Name) -> u64 {
    name.key() ^ name.key() << 24
}

fn intern(texts: &mut HashTable<(Name, String)>, text: &str) -> Name {
    let name = Name::new(text);
    let entry = texts.entry(table_hash(name), |(known, _)| *known == name, |&(known, _)| table_hash(known));
    entry.or_insert_with(|| (name, text.to_owned()));
    name
}

/// A number as a value of a type that is stored as one.
#[inline]
pub fn typed(number: f32, ty: Type) -> Value {
    if ty == Type::Bool && !number.is_nan() { Value::Bool(number != 0.0) } else { number.into() }
}
