//! What a game offers its specs: attributes, globals, inputs, fetchers and handlers.

use godot::prelude::*;
use send_wrapper::SendWrapper;
use warband::loader::{Param, Word};
use warband::{Context, Registry, Type, Value};

use crate::Fault;
use crate::host::Host;
use crate::node::Warband;
use crate::scene::{AttributeColumn, Scene};
use crate::values::{describe, list, parse_type};

#[godot_api(secondary)]
impl Warband {
    /// Lets specs read an attribute, as `target.name`. For a node it is the property of that name, or else `property`,
    /// and is missing if the node has none. For ids in arrays it comes from `set_column`. `of_type` is `number`, `bool`,
    /// `id` or `position`. `position` is there already, as each node's global position.
    #[func]
    fn expose(
        &self,
        name: String,
        #[opt(default = "number")] of_type: GString,
        #[opt(default = "")] property: StringName,
    ) -> bool {
        self.with_host(|host| host.expose(&name, &of_type, property, false)).is_some()
    }

    /// The same for a property that never changes, such as `side` in most games. A node's is read once, in the first tick
    /// after it is added.
    #[func]
    fn expose_constant(
        &self,
        name: String,
        #[opt(default = "number")] of_type: GString,
        #[opt(default = "")] property: StringName,
    ) -> bool {
        self.with_host(|host| host.expose(&name, &of_type, property, true)).is_some()
    }

    /// Sets a value of the whole world, such as the time of day. The first call for a name declares it, with the type
    /// of `value`.
    #[func]
    fn set_global(&self, name: String, value: Variant) -> bool {
        self.with_host(|host| host.set_global(&name, &value)).is_some()
    }

    /// Declares an input that a script computes. `read` gets one argument for each of `params`, which are written like
    /// `"at: position"`. It must give the same answer throughout a tick.
    #[func]
    fn declare_input(
        &self,
        name: String,
        of_type: String,
        read: Callable,
        #[opt(default = &PackedStringArray::new())] params: PackedStringArray,
    ) -> bool {
        let declared = self.with_host(|host| {
            let of = parse_type(&of_type)?;
            let params = parse_params(&params)?;
            let read = SendWrapper::new(read);
            let source = format!("the input `{name}`");
            let read = move |scene: &Scene, args: &[Value]| {
                let nodes = &*scene.godot;
                let args: Vec<_> = args.iter().map(|&arg| nodes.convert.variant(arg, "")).collect();
                nodes.or_note(call(&read, &args).and_then(|it| nodes.convert.typed_value(&it, of)), || source.clone())
            };
            host.registry_without(Word::Input, &name)?.typed_input(&name, of, read).params = params;
            Ok(())
        });
        declared.is_some()
    }

    /// Declares a fetcher. `fetch` gets the agent and one argument for each of `params`, and returns an array of
    /// targets, places or contexts, in an order that is the same on every machine.
    #[func]
    fn declare_fetcher(
        &self,
        name: String,
        fetch: Callable,
        #[opt(default = &PackedStringArray::new())] params: PackedStringArray,
    ) -> bool {
        let declared = self.with_host(|host| {
            let params = parse_params(&params)?;
            let fetch = SendWrapper::new(fetch);
            let source = format!("the fetcher `{name}`");
            let signature =
                host.registry_without(Word::Fetcher, &name)?.fetcher(&name, move |scene, agent, query, out| {
                    let nodes = &*scene.godot;
                    let args = [agent.into()].into_iter().chain(query.args().iter().map(|(_, value)| value));
                    let args: Vec<_> = args.map(|arg| nodes.convert.variant(arg, "")).collect();
                    let contexts = call(&fetch, &args).and_then(|found| {
                        let found = list(&found).ok_or_else(|| format!("{} is not an array", describe(&found)))?;
                        found.iter().map(|it| nodes.convert.context(it)).collect::<Result<Vec<Context>, _>>()
                    });
                    out.extend(nodes.or_note(contexts, || source.clone()));
                });
            signature.params = params;
            Ok(())
        });
        declared.is_some()
    }

    /// Declares something that the game can carry out. Each `WarbandCall` goes to the agent's method of that name, or
    /// else to the signal `call_started`. With `params`, specs are checked against them; with none, it takes any
    /// arguments. With `wants_updates`, a call emits `updated` when its arguments change.
    #[func]
    fn declare_handler(
        &self,
        name: String,
        #[opt(default = &PackedStringArray::new())] params: PackedStringArray,
        #[opt(default = false)] wants_updates: bool,
    ) -> bool {
        let declared = self.with_host(|host| {
            let params = parse_params(&params)?;
            let registry = host.registry_without(Word::Handler, &name)?;
            registry.declare_handler(&name).params = params;
            if wants_updates { Ok(registry.request_updates(&name)?) } else { Ok(()) }
        });
        declared.is_some()
    }

    /// Declares `move` with the stock parameters and updates, for a game that moves its units itself.
    #[func]
    fn declare_move(&self) -> bool {
        self.with_host(|host| host.registry_without(Word::Handler, "move").map(|it| _ = it.declare_move())).is_some()
    }

    /// Sends every call of a declared handler to `receiver`, in place of the agents' methods.
    #[func]
    fn set_handler(&self, name: String, receiver: Callable) -> bool {
        let set = self.with_host(|host| {
            host.declared().vocabulary().find(Word::Handler, &name).map_err(warband::Error::from)?;
            host.receivers.insert(name, receiver);
            Ok(())
        });
        set.is_some()
    }

    /// Every name that the game has declared, as JSON for `warband check --registry`.
    #[func]
    fn export_registry(&self) -> String {
        self.with_host(|host| Ok(host.declared().export())).unwrap_or_default()
    }
}

impl Host {
    fn registry_without(&mut self, word: Word, name: &str) -> Result<&mut Registry<Scene>, Fault> {
        match self.declared().vocabulary().get(word, name) {
            Some(_) => Err(format!("`{name}` is declared already").into()),
            None => Ok(self.registry()),
        }
    }

    fn expose(&mut self, name: &str, of_type: &GString, property: StringName, is_constant: bool) -> Result<(), Fault> {
        let of = parse_type(&of_type.to_string())?;
        let property = if property.is_empty() { StringName::from(name) } else { property };
        let needed = match name {
            "position" | "footprint" | "entering" | "velocity" | "facing" => Type::Position,
            "side" => Type::Id,
            _ => of,
        };
        if of != needed {
            return Err(format!("`{name}` must be exposed as {needed}, not as {of}").into());
        }
        if name == "position" {
            self.scene.godot.position_property = Some(property);
            return Ok(());
        }
        let column = self.scene.columns.len();
        let registry = self.registry_without(Word::Input, name)?;
        // A closure for each type, so that the engine's loops over it are compiled for that type.
        match of {
            Type::Number => registry.attribute(name, move |it, id| it.attribute(column, Type::Number, id).number()),
            Type::Id => registry.attribute(name, move |it, id| it.attribute(column, Type::Id, id).id()),
            _ => {
                _ = registry
                    .typed_input(name, of, move |it, args| it.attribute(column, of, args[0].id()))
                    .param("of", Type::Id)
            }
        }
        let name = name.to_owned();
        self.scene.columns.push(AttributeColumn {
            name,
            of,
            is_constant,
            numbers: vec![],
            ids: vec![],
            positions: vec![],
        });
        self.scene.forget_constants();
        self.scene.godot.properties.push(property);
        Ok(())
    }

    fn set_global(&mut self, name: &str, variant: &Variant) -> Result<(), Fault> {
        if let Some((_, of, value)) = self.scene.globals.iter_mut().find(|(known, ..)| known == name) {
            *value = self.scene.godot.convert.typed_value(variant, *of)?;
            return Ok(());
        }
        let value = self.convert().value(variant)?;
        let of = value
            .type_of()
            .ok_or_else(|| format!("the first value of `{name}` gives its type, so it cannot be null"))?;
        let index = self.scene.globals.len();
        self.registry_without(Word::Input, name)?.typed_input(name, of, move |scene, _| scene.globals[index].2);
        self.scene.globals.push((name.to_owned(), of, value));
        Ok(())
    }
}

/// Calls a script. Unlike `Callable::call`, it says so if the script cannot take the arguments.
pub(crate) fn call(callable: &Callable, args: &[Variant]) -> Result<Variant, Fault> {
    if !callable.is_valid() {
        return Err("its callable is not valid, or its object has been freed".into());
    }
    if callable.get_argument_count() < args.len() {
        return Err(format!("`{callable}` must take {} arguments", args.len()).into());
    }
    Ok(callable.call(args))
}

fn parse_params(params: &PackedStringArray) -> Result<Vec<Param>, Fault> {
    let parse = |param: &GString| {
        let param = param.to_string();
        let (name, of) =
            param.split_once(':').ok_or_else(|| format!("write the parameter `{param}` as `name: type`"))?;
        Ok(Param { name: name.trim().to_owned(), accepts: parse_type(of)?.into(), default: None })
    };
    params.as_slice().iter().map(parse).collect()
}
