//! Warband's reference game and its scenario files.
