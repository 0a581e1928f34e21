//! JSON to checked Warband definitions, with diagnostics.
