//! Many requests at once.

use hashbrown::HashMap;
#[cfg(feature = "parallel")]
use rayon::prelude::*;

use crate::{Domain, Outcome, Planner, Request};

impl Domain {
    /// The outcome of each request, in order. Requests that are the same in all that matters are solved once.
    ///
    /// With the `parallel` feature it runs on the caller's rayon pool, with the same results on any number of threads.
    pub fn plan_batch(&self, requests: &[Request]) -> Vec<Outcome> {
        let narrowed = map_with(requests, || (), |(), request| self.narrow(request));
        let mut distinct = Vec::new();
        let mut places = HashMap::new();
        let place_of = |request| {
            *places.entry(request).or_insert_with(|| {
                distinct.push(request);
                distinct.len() - 1
            })
        };
        let places: Vec<usize> = narrowed.iter().map(place_of).collect();
        let outcomes = map_with(&distinct, || Planner::new(self), |planner, request| planner.plan(request));
        places.into_iter().map(|place| outcomes[place].clone()).collect()
    }
}

/// Maps items in order, with scratch memory for each thread.
fn map_with<T: Sync, Scratch, U: Send>(
    items: &[T],
    scratch: impl Fn() -> Scratch + Send + Sync,
    map: impl Fn(&mut Scratch, &T) -> U + Send + Sync,
) -> Vec<U> {
    let map = |scratch: &mut Scratch, item: &T| warband_core::host::isolated(0, || map(scratch, item));
    #[cfg(feature = "parallel")]
    return items.par_iter().map_init(scratch, map).collect();
    #[cfg(not(feature = "parallel"))]
    items.iter().scan(scratch(), |scratch, item| Some(map(scratch, item))).collect()
}
