//! The `csharp` attribute, which gives a method a signature other than the one that follows from its C function:
//! `(from as teller, width: int, seconds = 0) -> ulong?`.

use heck::ToLowerCamelCase;

use crate::Result;

#[derive(Default)]
pub struct Signature<'a> {
    pub params: Vec<Param<'a>>,
    pub returns: Option<&'a str>,
}

pub struct Param<'a> {
    pub c_name: &'a str,
    pub name: String,
    pub ty: Option<&'a str>,
    pub default: Option<&'a str>,
}

impl<'a> Signature<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        let (list, returns) = split_suffix(text, " -> ");
        let list = list.strip_prefix('(').and_then(|list| list.strip_suffix(')'));
        let list = list.ok_or("the `csharp` attribute must be `by hand`, or a list of parameters in parentheses")?;
        Ok(Self { params: list.split_terminator(", ").map(Param::parse).collect(), returns })
    }

    /// The parameter that stands for a C parameter or field.
    pub fn param(&self, c_name: &str) -> Option<&Param<'a>> {
        self.params.iter().find(|param| param.c_name == c_name)
    }
}

impl<'a> Param<'a> {
    /// Reads `c_name [as name] [: Type] [= default]`.
    pub fn parse(text: &'a str) -> Self {
        let (text, default) = split_suffix(text, " = ");
        let (text, ty) = split_suffix(text, ": ");
        let (c_name, name) = split_suffix(text, " as ");
        Self { c_name, name: name.unwrap_or(c_name).to_lower_camel_case(), ty, default }
    }
}

fn split_suffix<'a>(text: &'a str, separator: &str) -> (&'a str, Option<&'a str>) {
    text.split_once(separator).map_or((text, None), |(head, suffix)| (head, Some(suffix)))
}
