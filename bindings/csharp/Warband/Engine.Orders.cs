using System;
using System.Numerics;

namespace Warband
{
    public sealed unsafe partial class Engine
    {
        /// <summary>Gives an order of the specs to every receiver, and returns its id. Priority 0 is the order's own.</summary>
        public ulong Order(ReadOnlySpan<ulong> receivers, string order, Context context = default,
            ulong issuer = Ids.None, float priority = 0, bool queue = false)
        {
            var issue = new WbIssue { context = context.ToRaw(), issuer = issuer, priority = priority, queue = queue ? 1u : 0u };
            ulong id;
            fixed (ulong* all = receivers) Check(Native.wb_order(handle, all, (nuint)receivers.Length, order, &issue, &id));
            return id;
        }

        /// <summary>Takes an order back from all who still hold it.</summary>
        public void Withdraw(ulong orderId) => Check(Native.wb_withdraw(handle, orderId));

        /// <summary>Takes back every order that these receivers hold.</summary>
        public void WithdrawAll(ReadOnlySpan<ulong> receivers)
        {
            fixed (ulong* all = receivers) Check(Native.wb_withdraw_all(handle, all, (nuint)receivers.Length));
        }

        /// <summary>Gives agents a goal of the specs to plan for. Priority 0 is the goal's <c>step_priority</c>.</summary>
        public void SetGoal(ReadOnlySpan<ulong> agents, string goal, Context context = default, float priority = 0)
        {
            var raw = context.ToRaw();
            fixed (ulong* all = agents) Check(Native.wb_set_goal(handle, all, (nuint)agents.Length, goal, &raw, priority));
        }

        /// <summary>Takes back the goals that were set.</summary>
        public void ClearGoal(ReadOnlySpan<ulong> agents)
        {
            fixed (ulong* all = agents) Check(Native.wb_clear_goal(handle, all, (nuint)agents.Length));
        }

        /// <summary>Gives entities an owner in place of any that they had, or <see cref="Ids.None"/>.</summary>
        public void SetOwner(ReadOnlySpan<ulong> members, ulong owner)
        {
            fixed (ulong* all = members) Check(Native.wb_set_owner(handle, all, (nuint)members.Length, owner));
        }

        /// <summary>Makes a squad of these members. The engine despawns it when its last member leaves.</summary>
        public ulong FormSquad(string kind, ReadOnlySpan<ulong> members, ulong owner = Ids.None)
        {
            ulong squad;
            fixed (ulong* all = members) Check(Native.wb_form_squad(handle, kind, owner, all, (nuint)members.Length, &squad));
            return squad;
        }

        /// <summary>Forms a squad by its kind's <c>composition</c> from an owner's members, if there are enough.</summary>
        public ulong? Recruit(string kind, ulong owner, Vector2? around = null)
        {
            var place = around.GetValueOrDefault().ToRaw();
            ulong squad;
            Check(Native.wb_recruit(handle, kind, owner, around.HasValue ? &place : null, &squad));
            return squad.UnlessNone();
        }

        /// <summary>Fills what it can of the gaps in a squad's <c>composition</c>, and gives the new members.</summary>
        public ulong[] Reinforce(ulong squad)
        {
            ulong* ids;
            nuint count;
            Check(Native.wb_reinforce(handle, squad, &ids, &count));
            return ToArray(ids, count);
        }

        /// <summary>Moves every member of one squad to another.</summary>
        public void Merge(ulong squad, ulong other) => Check(Native.wb_merge(handle, squad, other));

        /// <summary>Makes a second squad of the same kind and owner, of these of a squad's members.</summary>
        public ulong Split(ulong squad, ReadOnlySpan<ulong> members)
        {
            ulong second;
            fixed (ulong* all = members) Check(Native.wb_split(handle, squad, all, (nuint)members.Length, &second));
            return second;
        }

        /// <summary>Returns a squad's members to its owner, and despawns it if the engine made it.</summary>
        public void Disband(ulong squad) => Check(Native.wb_disband(handle, squad));

        /// <summary>Makes one of a squad's members its leader.</summary>
        public void SetLeader(ulong squad, ulong member) => Check(Native.wb_set_leader(handle, squad, member));

        /// <summary>An entity's owner, its role's name there, the target assigned to it, and its own members' leader.</summary>
        public (ulong? Owner, ulong? Role, ulong? Assigned, ulong? Leader) Membership(ulong entity)
        {
            WbMembership result;
            Check(Native.wb_membership(handle, entity, &result));
            return (result.owner.UnlessNone(), result.role.UnlessNone(), result.assigned.UnlessNone(), result.leader.UnlessNone());
        }

        /// <summary>Those that an entity owns directly, in order of rank.</summary>
        public ulong[] Members(ulong owner)
        {
            ulong* ids;
            nuint count;
            Check(Native.wb_members(handle, owner, &ids, &count));
            return ToArray(ids, count);
        }
    }
}
