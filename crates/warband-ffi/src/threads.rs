//! The threads that an engine's work runs on: the caller's, or a pool that ends with the engine and its clones.

use crate::result::{CallError, CallResult};

#[derive(Clone, Default)]
pub(crate) struct EngineThreads(#[cfg(feature = "parallel")] Option<std::sync::Arc<pool::JoinedPool>>);

impl EngineThreads {
    /// 1 is the caller's, and 0 is one for each core.
    pub(crate) fn new(count: u32) -> CallResult<Self> {
        #[cfg(feature = "parallel")]
        if count != 1 {
            return Ok(Self(Some(pool::JoinedPool::new(count as usize).map_err(CallError::invalid)?.into())));
        }
        match count {
            0 | 1 => Ok(Self::default()),
            _ => {
                Err(CallError::invalid(format!("`threads` cannot be {count}: this library was built without threads")))
            }
        }
    }

    /// Runs `work` on the pool, if there is one. Every other call is kept on the caller's thread by `with_engine`.
    pub(crate) fn run<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        #[cfg(feature = "parallel")]
        if let Some(pool) = &self.0 {
            return pool.run(work);
        }
        work()
    }
}

#[cfg(feature = "parallel")]
mod pool {
    use std::thread::{self, JoinHandle};

    use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

    /// A pool whose threads have ended once it is dropped. Mono waits at exit for every thread that has run a callback,
    /// and a host may unload the library.
    pub(super) struct JoinedPool {
        // Fields are dropped in this order: the pool tells its threads to end, and then they are waited for.
        pool: ThreadPool,
        _threads: JoinOnDrop,
    }

    struct JoinOnDrop(Vec<JoinHandle<()>>);

    impl JoinedPool {
        pub(super) fn new(count: usize) -> Result<Self, ThreadPoolBuildError> {
            let mut threads = JoinOnDrop(Vec::new());
            let builder = ThreadPoolBuilder::new().num_threads(count).spawn_handler(|worker| {
                threads.0.push(thread::Builder::new().name("warband".to_owned()).spawn(|| worker.run())?);
                Ok(())
            });
            Ok(Self { pool: builder.build()?, _threads: threads })
        }

        pub(super) fn run<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
            self.pool.install(work)
        }
    }

    impl Drop for JoinOnDrop {
        fn drop(&mut self) {
            self.0.drain(..).for_each(|thread| _ = thread.join());
        }
    }
}
