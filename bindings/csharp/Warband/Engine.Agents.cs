using System;

namespace Warband
{
    public sealed unsafe partial class Engine
    {
        /// <summary>Adds entities as a brain or object of the specs. A brain thinks in the next tick.</summary>
        public void Spawn(ReadOnlySpan<ulong> entities, string kind)
        {
            fixed (ulong* all = entities) Check(Native.wb_spawn(handle, all, (nuint)entities.Length, kind));
        }

        /// <summary>Adds one entity.</summary>
        public void Spawn(ulong entity, string kind) => Check(Native.wb_spawn(handle, &entity, 1, kind));

        /// <summary>Removes entities. Their actions stop and their claims are released; the next report says so.</summary>
        public void Despawn(ReadOnlySpan<ulong> entities)
        {
            fixed (ulong* all = entities) Check(Native.wb_despawn(handle, all, (nuint)entities.Length));
        }

        /// <summary>Removes one entity.</summary>
        public void Despawn(ulong entity) => Check(Native.wb_despawn(handle, &entity, 1));

        /// <summary>Has agents think in the next tick, whatever their period.</summary>
        public void Interrupt(ReadOnlySpan<ulong> agents)
        {
            fixed (ulong* all = agents) Check(Native.wb_interrupt(handle, all, (nuint)agents.Length));
        }

        /// <summary>Stops all of these agents' actions in the next tick. They then choose afresh.</summary>
        public void Cancel(ReadOnlySpan<ulong> agents)
        {
            fixed (ulong* all = agents) Check(Native.wb_cancel(handle, all, (nuint)agents.Length));
        }

        /// <summary>Sets agents' level of detail: what their think period is multiplied by, above 0.</summary>
        public void SetDetail(ReadOnlySpan<ulong> agents, float factor)
        {
            fixed (ulong* all = agents) Check(Native.wb_set_detail(handle, all, (nuint)agents.Length, factor));
        }

        /// <summary>Every entity in the engine, its own squads included.</summary>
        public ulong[] Entities()
        {
            ulong* ids;
            nuint count;
            Check(Native.wb_entities(handle, &ids, &count));
            return ToArray(ids, count);
        }

        /// <summary>The value of an entity's variable.</summary>
        public Value Variable(ulong entity, string name)
        {
            WbValue result;
            Check(Native.wb_variable(handle, entity, name, &result));
            return new Value(result);
        }

        /// <summary>Writes an entity's variable, with a value of its type or a missing one.</summary>
        public void SetVariable(ulong entity, string name, Value value) =>
            Check(Native.wb_set_variable(handle, entity, name, value.Raw));

        /// <summary>Gives an entity an action, a set, a sense or some of a kit entry, for some seconds or as is usual.</summary>
        public void Grant(ulong entity, string name, uint count = 1, float seconds = 0) =>
            Check(Native.wb_grant(handle, entity, name, count, seconds));

        /// <summary>Takes such a thing away. With seconds, it takes all for that long.</summary>
        public void Revoke(ulong entity, string name, uint count = 1, float seconds = 0) =>
            Check(Native.wb_revoke(handle, entity, name, count, seconds));

        /// <summary>How many an entity has of a kit entry, or 1 if it has this action, set or sense.</summary>
        public uint CountOf(ulong entity, string name)
        {
            uint result;
            Check(Native.wb_count_of(handle, entity, name, &result));
            return result;
        }

        /// <summary>Sends an agent's state machine to a state in the next tick.</summary>
        public void SetState(ulong agent, string state) => Check(Native.wb_set_state(handle, agent, state));
    }
}
