//! Memory, needs, personality, relations, goals and plans for Warband agents.
