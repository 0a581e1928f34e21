using System;
using System.Numerics;

namespace Warband
{
    public sealed unsafe partial class Engine
    {
        /// <summary>Makes a noise that carries some way. Those with a sense of hearing hear it in the next tick.</summary>
        public void Noise(string name, Vector2 place, float range, ulong source = Ids.None)
        {
            var noise = new WbNoise { source = source, place = place.ToRaw(), range = range };
            Check(Native.wb_noise(handle, name, &noise, 1));
        }

        /// <summary>Reports damage. A victim with a sense of damage feels it in the next tick.</summary>
        public void Hurt(ulong victim, float amount, ulong attacker = Ids.None)
        {
            var hit = new WbHit { victim = victim, attacker = attacker, amount = amount };
            Check(Native.wb_hurt(handle, &hit, 1));
        }

        /// <summary>Sends a message, which is read in the next tick.</summary>
        public void Send(ReadOnlySpan<ulong> receivers, string topic, Context about = default, ulong sender = Ids.None)
        {
            var raw = about.ToRaw();
            fixed (ulong* all = receivers) Check(Native.wb_send(handle, sender, all, (nuint)receivers.Length, topic, &raw));
        }

        /// <summary>Tells a listener all that a teller remembers.</summary>
        public void ShareMemories(ulong teller, ulong listener) =>
            Check(Native.wb_share_memories(handle, teller, listener));

        /// <summary>Has an agent forget an entity, if it knew of it.</summary>
        public void Forget(ulong agent, ulong entity) => Check(Native.wb_forget(handle, agent, entity));

        /// <summary>Adds stress, from 0 to 1, to an agent whose kind has a <c>pace</c>.</summary>
        public void Startle(ulong agent, float stress) => Check(Native.wb_startle(handle, agent, stress));

        /// <summary>The level of one of an agent's needs.</summary>
        public float Need(ulong agent, string name)
        {
            float result;
            Check(Native.wb_need(handle, agent, name, &result));
            return result;
        }

        /// <summary>Sets one of an agent's needs.</summary>
        public void SetNeed(ulong agent, string name, float level) =>
            Check(Native.wb_set_need(handle, agent, name, level));

        /// <summary>One of an agent's traits.</summary>
        public float TraitOf(ulong agent, string name)
        {
            float result;
            Check(Native.wb_trait_of(handle, agent, name, &result));
            return result;
        }

        /// <summary>Replaces a trait that an agent rolled.</summary>
        public void SetTrait(ulong agent, string name, float value) =>
            Check(Native.wb_set_trait(handle, agent, name, value));

        /// <summary>How an entity or side regards another, from -1 to 1.</summary>
        public float Attitude(ulong of, ulong to)
        {
            float result;
            Check(Native.wb_attitude(handle, of, to, &result));
            return result;
        }

        /// <summary>Overrides how one entity regards another or a side, from -1 to 1, for some seconds or for good.</summary>
        public void SetAttitude(ulong of, ulong to, float attitude, float seconds = 0) =>
            Check(Native.wb_set_attitude(handle, of, to, attitude, seconds));

        /// <summary>Removes such an override.</summary>
        public void ResetAttitude(ulong of, ulong to) => Check(Native.wb_reset_attitude(handle, of, to));

        /// <summary>Sets how two sides regard each other, from -1 to 1.</summary>
        public void SetSides(ulong side, ulong other, float attitude) =>
            Check(Native.wb_set_sides(handle, side, other, attitude));

        /// <summary>Returns two sides to what the specs say of them.</summary>
        public void ResetSides(ulong side, ulong other) => Check(Native.wb_reset_sides(handle, side, other));

        /// <summary>Sets how one side regards another, and leaves the other's view as it is.</summary>
        public void SetSidesOneWay(ulong side, ulong other, float attitude) =>
            Check(Native.wb_set_sides_one_way(handle, side, other, attitude));

        /// <summary>How two factions stand, since which tick, and their goodwill from -1 to 1.</summary>
        public (Stance Stance, uint Since, float Goodwill) Accord(ulong faction, ulong other)
        {
            WbAccord result;
            Check(Native.wb_accord(handle, faction, other, &result));
            return (result.stance, result.since, result.goodwill);
        }

        /// <summary>Adds to the goodwill between two factions in the next tick.</summary>
        public void Sway(ulong faction, ulong other, float by) => Check(Native.wb_sway(handle, faction, other, by));
    }
}
