namespace Warband
{
    /// <summary>How an engine runs. All but <see cref="Threads"/> affects results, so peers must agree on it.</summary>
    public sealed class Config
    {
        internal WbConfig Raw = Native.wb_default_config();

        /// <summary>The seed of every random number.</summary>
        public ulong Seed { get => Raw.seed; set => Raw.seed = value; }

        /// <summary>Ticks a second, 1 to 1,000. 30 by default.</summary>
        public uint Rate { get => Raw.rate; set => Raw.rate = value; }

        /// <summary>1, the default, keeps all work and callbacks on the caller's thread. Up to 256 gives the engine that many
        /// threads of its own, and 0 one for each core.</summary>
        public uint Threads { get => Raw.threads; set => Raw.threads = value; }

        /// <summary>The work that finding routes may do in one tick, in patches of the map visited, from 1.</summary>
        public uint RouteWork { get => Raw.route_work; set => Raw.route_work = value; }

        /// <summary>The work that all plan searches share in one tick, from 1.</summary>
        public uint PlanWork { get => Raw.plan_work; set => Raw.plan_work = value; }

        /// <summary>What each entity adds to <see cref="PlanWork"/>, from 0.</summary>
        public uint PlanWorkPerEntity { get => Raw.plan_work_per_entity; set => Raw.plan_work_per_entity = value; }

        /// <summary>The work after which one plan search gives up, from 1.</summary>
        public uint PlanSearchLimit { get => Raw.plan_search_limit; set => Raw.plan_search_limit = value; }

        /// <summary>How many outcomes of searches are kept for each planning domain, from 0.</summary>
        public uint PlanCache { get => Raw.plan_cache; set => Raw.plan_cache = value; }
    }
}
