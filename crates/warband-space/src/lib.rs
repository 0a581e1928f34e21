//! Maps, neighbour queries, routes, flow fields, influence and steering.
