use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};
use warband_core::{Name, Problem, Type, Value};

/// Where a registered name is served: by which [`Source`](crate::Source), and as which of its entries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Address {
    /// The source's place in the [`Reader`](crate::Reader)'s list. The game is 0.
    pub source: u8,
    /// The number by which that source knows the name.
    pub index: u32,
}

/// The kinds of registered name. Each is a namespace of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Word {
    /// Gives a value to an expression.
    Input,
    /// Lists contexts.
    Fetcher,
    /// Carries out an action.
    Handler,
}

impl Word {
    fn noun(self) -> &'static str {
        ["input", "fetcher", "handler"][self as usize]
    }
}

/// What a parameter takes, or an input gives.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Accepts {
    /// An expression of this type. An id serves as a position, and a boolean as a number.
    Value(Type),
    /// An expression of this type that a handler reads for each of several entities, which it calls `it`.
    Each(Type),
    /// An expression of any type.
    Any,
    /// A name of this category, such as `tag`, which is checked if the [vocabulary lists it](Vocabulary::list).
    /// In `args` it is written plainly, and an expression follows `=`.
    Name(String),
    /// A position, or an entity that is passed as its id, so that its footprint can be read too.
    Place,
}

impl Accepts {
    /// A name of this category.
    pub fn name(category: &str) -> Self {
        Self::Name(category.to_owned())
    }

    /// The type of the value, if it is fixed.
    pub fn type_of(&self) -> Option<Type> {
        match self {
            Self::Value(ty) | Self::Each(ty) => Some(*ty),
            Self::Any | Self::Place => None,
            Self::Name(_) => Some(Type::Id),
        }
    }
}

impl From<Type> for Accepts {
    fn from(ty: Type) -> Self {
        Self::Value(ty)
    }
}

/// A parameter of an input, a fetcher or a handler.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Param {
    /// Its key in `args`.
    pub name: String,
    /// What it takes.
    pub accepts: Accepts,
    /// Its value when it is left out. With none, it is required.
    pub default: Option<Value>,
}

/// What a registered name takes and gives.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Signature {
    /// Where it is served.
    #[doc(hidden)]
    #[serde(skip)]
    pub address: Address,
    /// Its parameters, in order.
    pub params: Vec<Param>,
    /// Further parameters of a handler, which a call has, after the others, only if it names them.
    pub extras: Vec<Param>,
    /// What an input gives.
    pub gives: Option<Accepts>,
}

impl Signature {
    /// A fetcher or handler with no parameters yet.
    pub fn new(source: u8, index: u32) -> Self {
        Self { address: Address { source, index }, ..Self::default() }
    }

    /// An input of one entity, read as `x.name`, or as `name` for the agent itself.
    pub fn attribute(source: u8, index: u32, gives: impl Into<Accepts>) -> Self {
        let mut signature = Self { gives: Some(gives.into()), ..Self::new(source, index) };
        signature.param("of", Type::Id);
        signature
    }

    /// Adds a required parameter.
    pub fn param(&mut self, name: &str, accepts: impl Into<Accepts>) -> &mut Self {
        self.params.push(Param { name: name.to_owned(), accepts: accepts.into(), default: None });
        self
    }

    /// Adds a parameter that may be left out.
    pub fn optional(&mut self, name: &str, accepts: impl Into<Accepts>, default: impl Into<Value>) -> &mut Self {
        self.params.push(Param { name: name.to_owned(), accepts: accepts.into(), default: Some(default.into()) });
        self
    }

    /// Adds one of a handler's [extras](Self::extras). There may be many, since those left out cost nothing.
    pub fn extra(&mut self, name: &str, accepts: impl Into<Accepts>) -> &mut Self {
        self.extras.push(Param { name: name.to_owned(), accepts: accepts.into(), default: None });
        self
    }
}

/// Every name that specs may use, with no code behind it: enough to check specs, and small enough to export.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Vocabulary {
    inputs: IndexMap<String, Signature>,
    fetchers: IndexMap<String, Signature>,
    handlers: IndexMap<String, Signature>,
    names: IndexMap<String, IndexSet<String>>,
    #[serde(skip)]
    locals: IndexMap<String, Accepts>,
}

impl Vocabulary {
    /// Adds a name, in place of any that was there.
    pub fn define(&mut self, word: Word, name: &str, signature: Signature) -> &mut Signature {
        self.words_mut(word).entry(name.to_owned()).insert_entry(signature).into_mut()
    }

    /// Adds a stock name, unless the game has brought its own. `params` adds the parameters.
    pub fn stock(&mut self, word: Word, name: &str, mut signature: Signature, params: impl FnOnce(&mut Signature)) {
        params(&mut signature);
        self.words_mut(word).entry(name.to_owned()).or_insert(signature);
    }

    /// Adds an input that a spec names, such as a need. It is a problem if the name is taken.
    pub fn declare(&mut self, name: &str, signature: Signature) -> Result<(), Problem> {
        self.check_free(name)?;
        self.inputs.insert(name.to_owned(), signature);
        Ok(())
    }

    /// Adds a name that is read from the running action's [`Locals`](crate::Locals).
    pub fn declare_local(&mut self, name: &str, gives: Accepts) -> Result<(), Problem> {
        self.check_free(name)?;
        self.locals.insert(name.to_owned(), gives);
        Ok(())
    }

    /// Adds names to a category. From then on, only listed names are accepted for it.
    pub fn list<'a>(&mut self, category: &str, names: impl IntoIterator<Item = &'a str>) {
        self.names.entry(category.to_owned()).or_default().extend(names.into_iter().map(str::to_owned));
    }

    /// The signature of a name.
    pub fn get(&self, word: Word, name: &str) -> Option<&Signature> {
        self.words(word).get(name)
    }

    /// The signature of a name, or a problem that suggests the nearest.
    pub fn find(&self, word: Word, name: &str) -> Result<&Signature, Problem> {
        let unknown = || Problem::unknown(word.noun(), name, self.all(word).map(|(name, _)| name));
        self.get(word, name).ok_or_else(unknown)
    }

    /// Every name of one kind, in the order that they were added.
    pub fn all(&self, word: Word) -> impl Iterator<Item = (&str, &Signature)> {
        self.words(word).iter().map(|(name, signature)| (name.as_str(), signature))
    }

    /// A name of this category, or a problem if the category is listed without it.
    pub fn name(&self, category: &str, name: &str) -> Result<Name, Problem> {
        match self.names.get(category) {
            Some(names) if !names.contains(name) => Err(Problem::unknown(category, name, names.iter().map(|n| &**n))),
            _ => Ok(Name::new(name)),
        }
    }

    pub(crate) fn listed(&self) -> impl Iterator<Item = &str> {
        self.names.values().flatten().map(String::as_str)
    }

    /// The names that are read from a running action's [`Locals`](crate::Locals).
    pub fn locals(&self) -> &IndexMap<String, Accepts> {
        &self.locals
    }

    fn check_free(&self, name: &str) -> Result<(), Problem> {
        if !crate::parse::is_name(name) {
            let help = "use letters, digits and `_`, and begin with a letter";
            return Err(Problem::new(format!("`{name}` cannot be written in an expression")).help(help));
        }
        if self.inputs.contains_key(name) || self.locals.contains_key(name) || crate::check::is_reserved(name) {
            return Err(
                Problem::new(format!("`{name}` already means something in expressions")).help("choose another name")
            );
        }
        Ok(())
    }

    fn words(&self, word: Word) -> &IndexMap<String, Signature> {
        [&self.inputs, &self.fetchers, &self.handlers][word as usize]
    }

    fn words_mut(&mut self, word: Word) -> &mut IndexMap<String, Signature> {
        match word {
            Word::Input => &mut self.inputs,
            Word::Fetcher => &mut self.fetchers,
            Word::Handler => &mut self.handlers,
        }
    }
}
