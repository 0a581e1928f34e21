//! Utility AI: curves, considerations, ActionTemplates and a vectorised batch scorer.
