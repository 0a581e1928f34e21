//! Which C# type stands for each type at the C border.

use crate::Result;

/// Types that have the same bits in both languages: Rust's name, and C#'s.
const PRIMITIVES: &[(&str, &str)] =
    &[("u8", "byte"), ("u16", "ushort"), ("i32", "int"), ("u32", "uint"), ("u64", "ulong"), ("f32", "float")];

/// A Rust type, a C# type, and the C# expression that converts `$` between them. A Rust type's first row is its default.
pub type Conversion = (&'static str, &'static str, &'static str);

pub const TO_C: &[Conversion] = &[
    ("*const c_char", "string", "$"),
    ("WbVec2", "Vector2", "$.ToRaw()"),
    ("WbContext", "Context", "$.ToRaw()"),
    ("WbValue", "Value", "$.Raw"),
    ("u32", "int", "checked((uint)$)"),
    ("u32", "bool", "$ ? 1u : 0u"),
];

pub const FROM_C: &[Conversion] = &[
    ("WbVec2", "Vector2", "$.ToVector()"),
    ("WbContext", "Context", "new Context($)"),
    ("WbValue", "Value", "new Value($)"),
    ("u64", "ulong?", "$.UnlessNone()"),
    ("u32", "bool", "$ != 0"),
];

/// The C# type for a Rust type, which is `wanted` or else its default, and the expression that converts `$`.
pub fn conversion(table: &[Conversion], ty: &str, wanted: Option<&str>) -> Result<(&'static str, &'static str)> {
    let mut rows = PRIMITIVES.iter().map(|&(rust, csharp)| (rust, csharp, "$")).chain(table.iter().copied());
    let row = rows.find(|&(rust, csharp, _)| rust == ty && wanted.is_none_or(|wanted| wanted == csharp));
    let (_, csharp, convert) = row.ok_or_else(|| {
        format!(
            "`{ty}` has no conversion to {}: add one in conversions.rs, or mark it `by hand`",
            wanted.unwrap_or("C#")
        )
    })?;
    Ok((csharp, convert))
}

/// A Rust type's name in `Native.g.cs`.
pub fn native_type(ty: &str) -> &str {
    PRIMITIVES.iter().find(|row| row.0 == ty).map_or(ty, |row| row.1)
}
