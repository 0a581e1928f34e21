//! What `warband-ffi` exports, read from its source.

use std::collections::BTreeMap;

use syn::{Attribute, Expr, ExprLit, FnArg, Item, ItemFn, Lit, LitBool, LitStr, Meta, Pat, Token, Type, Visibility};

use crate::Result;

#[derive(Default)]
pub struct Api {
    pub functions: Vec<Function>,
    pub structs: BTreeMap<String, Vec<Variable>>,
    pub enums: Vec<String>,
}

pub struct Function {
    pub name: String,
    pub params: Vec<Variable>,
    /// The lines of the first paragraph of its doc comment.
    pub summary: Vec<String>,
    /// The text of its `#[cfg_attr(false, csharp = "...")]`.
    pub csharp: Option<String>,
}

/// A parameter or a field.
pub struct Variable {
    pub name: String,
    /// Its type as Rust spells it, such as `*const u64`.
    pub ty: String,
}

impl Api {
    /// Adds the exports of one source file.
    pub fn add(&mut self, source: &str) -> Result {
        for item in syn::parse_file(source)?.items {
            match item {
                Item::Fn(item) if item.sig.abi.is_some() => self.functions.push(Function::read(&item)?),
                Item::Enum(item) if matches!(item.vis, Visibility::Public(_)) => {
                    self.enums.push(item.ident.to_string())
                }
                Item::Struct(item) if matches!(item.vis, Visibility::Public(_)) => {
                    let fields = item.fields.iter().filter_map(|it| Some(Variable::new(it.ident.as_ref()?, &it.ty)));
                    self.structs.insert(item.ident.to_string(), fields.collect());
                }
                _ => {}
            }
        }
        Ok(())
    }
}

impl Function {
    fn read(item: &ItemFn) -> Result<Self> {
        let params = item.sig.inputs.iter().map(|input| match input {
            FnArg::Typed(typed) if let Pat::Ident(pattern) = &*typed.pat => {
                Ok(Variable::new(&pattern.ident, &typed.ty))
            }
            _ => Err(format!("every parameter of `{}` needs a name", item.sig.ident).into()),
        });
        Ok(Self {
            name: item.sig.ident.to_string(),
            params: params.collect::<Result<_>>()?,
            summary: item.attrs.iter().filter_map(doc_line).take_while(|line| !line.is_empty()).collect(),
            csharp: item.attrs.iter().find(|it| it.path().is_ident("cfg_attr")).map(csharp_attribute).transpose()?,
        })
    }
}

impl Variable {
    fn new(name: &syn::Ident, ty: &Type) -> Self {
        Self { name: name.to_string(), ty: type_name(ty) }
    }
}

fn type_name(ty: &Type) -> String {
    match ty {
        Type::Ptr(pointer) if pointer.mutability.is_some() => format!("*mut {}", type_name(&pointer.elem)),
        Type::Ptr(pointer) => format!("*const {}", type_name(&pointer.elem)),
        Type::Path(path) if let Some(last) = path.path.segments.last() => last.ident.to_string(),
        _ => "_".to_owned(),
    }
}

fn doc_line(attribute: &Attribute) -> Option<String> {
    let Meta::NameValue(pair) = &attribute.meta else { return None };
    let Expr::Lit(ExprLit { lit: Lit::Str(line), .. }) = &pair.value else { return None };
    pair.path.is_ident("doc").then(|| line.value().trim().to_owned())
}

fn csharp_attribute(attribute: &Attribute) -> syn::Result<String> {
    syn::custom_keyword!(csharp);
    attribute.parse_args_with(|input: syn::parse::ParseStream| {
        input.parse::<LitBool>()?;
        input.parse::<Token![,]>()?;
        input.parse::<csharp>()?;
        input.parse::<Token![=]>()?;
        Ok(input.parse::<LitStr>()?.value())
    })
}
