#![doc = include_str!("../README.md")]

mod cell;
mod graph;
mod grid;
mod influence;
mod navigator;
mod neighbours;
mod route;
mod steering;
mod surface;
mod tactics;
mod traffic;
mod transform;

pub use cell::{Area, Cell};
pub use graph::{Graph, Hex, HexMap, RegionGraph};
pub use grid::{Class, Grid, Landscape, MapError, Mobility, Terrain};
pub use influence::{Influence, InfluenceMap, Layer, Spread};
pub use navigator::{Navigator, NavigatorConfig, Requests, RouteStage, Trip, Way};
pub use neighbours::{Found, Neighbour, NeighbourQueries, Neighbours};
pub use route::{FlowField, Landmarks, Progress, Route, Router};
pub use steering::{
    Aim, Avoidance, Body, Flee, FollowPath, Limits, MaintainDistance, Observe, PathEnd, Seek, Separation, Steer,
    Wander, turn_towards, watch,
};
pub use surface::{Approach, Region, Surface};
pub use tactics::{Chokepoint, Flank, Formation, FormationShape, Layout, OpenRegion, Site, Spots};
pub use traffic::{TileAction, TileGoal, TileUnit, Traffic};
pub use transform::MapTransform;
