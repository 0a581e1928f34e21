//! Registered inputs, and Warband's expression language over them.
