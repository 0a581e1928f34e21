use schemars::JsonSchema;
use serde::Deserialize;
use warband_core::{Problems, Value};
use warband_expr::{
    Accepts, ArgsDef, Arguments, Binding, BindingDef, Context, Key, Names, Param, Program, Scope, Word,
};
use warband_world::{Handler, WorldReader};

/// A call of a handler.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CallDef {
    /// The handler's name.
    pub handler: String,
    /// Its arguments. One named like a key of the context stands in for that key where the context lacks it.
    #[serde(default)]
    pub args: ArgsDef,
    /// Keys that replace the context's own for this call. If one comes out missing, the call fails.
    #[serde(default)]
    pub on: BindingDef,
}

impl From<&str> for CallDef {
    fn from(handler: &str) -> Self {
        Self { handler: handler.to_owned(), ..Self::default() }
    }
}

/// A checked [`CallDef`].
#[derive(Clone, Debug)]
pub struct HandlerCall {
    /// What is called.
    pub handler: Handler,
    /// With what.
    pub args: Arguments,
    on: Binding,
    /// The arguments that are named like keys of the context.
    keys: Vec<(Key, usize)>,
}

impl HandlerCall {
    /// Checks a call. A handler of the game's that declares no parameters takes any arguments.
    pub fn compile(def: &CallDef, names: Names<'_>, program: &mut Program, problems: &mut Problems) -> Self {
        let signature = problems.take("handler", program.vocabulary().find(Word::Handler, &def.handler).cloned());
        let mut signature = signature.unwrap_or_default();
        if signature.params.is_empty() && signature.extras.is_empty() && signature.address.source == 0 {
            let accepts = |name| Key::named(name).map_or(Accepts::Any, |key| key.type_of().into());
            let open = def.args.keys().map(|name| Param { name: name.clone(), accepts: accepts(name), default: None });
            signature.params.extend(open);
        }
        signature.params.extend(signature.extras.iter().filter(|extra| def.args.contains_key(&extra.name)).cloned());
        let extras: Vec<&str> = signature.extras.iter().map(|extra| extra.name.as_str()).collect();
        program.note_use(Word::Handler, signature.address);
        let on = problems.at("on", |problems| Binding::compile(&def.on, names, program, problems));
        let names = Names { context: names.context || !on.is_empty(), ..names };
        let args =
            problems.at("args", |p| Arguments::compile(&def.args, &signature.params, &extras, names, program, p));
        let keys =
            args.names().iter().enumerate().filter_map(|(index, name)| Some((Key::named(name)?, index))).collect();
        Self { handler: Handler { name: program.name(&def.handler), address: signature.address }, args, on, keys }
    }

    /// Whether the handler may see another context than that of its place in the behaviour.
    #[inline]
    pub(crate) fn rebinds(&self) -> bool {
        !(self.on.is_empty() && self.keys.is_empty())
    }

    /// The context that the handler sees, or `None` if a key of `on` is missing.
    #[inline]
    pub(crate) fn context(&self, reader: &WorldReader<'_>, scope: &Scope<'_>) -> Option<Context> {
        let bound = self.on.apply(reader, scope)?;
        Some(self.keys.iter().fold(bound, |context, &(key, index)| match context.get(key) {
            Value::Missing => context.with(key, reader.value(self.args.exprs()[index], scope)),
            _ => context,
        }))
    }

    /// The argument at `index`, in a scope whose context came from [`context`](Self::context).
    #[inline]
    pub(crate) fn arg(&self, index: usize, reader: &WorldReader<'_>, scope: &Scope<'_>) -> Value {
        match self.keys.iter().find(|&&(_, at)| at == index) {
            Some(&(key, _)) => scope.context.get(key),
            None => self.args.exprs().get(index).map_or(Value::Missing, |&expr| reader.value(expr, scope)),
        }
    }
}
