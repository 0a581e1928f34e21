using System;
using System.Numerics;

// The only field of each struct below is the C struct, so arrays of them are filled by copying bytes, never by assignment.
#pragma warning disable CS0649

namespace Warband
{
    /// <summary>What a tick produced. The next tick writes over it.</summary>
    public readonly ref struct Report
    {
        private readonly ReadOnlySpan<Arg> args;

        internal Report(in WbReport raw, Command[] commands, Arg[] args, Steer[] steering)
        {
            Tick = raw.tick;
            Decisions = raw.decisions;
            Commands = commands.AsSpan(0, (int)raw.command_count);
            Steering = steering.AsSpan(0, (int)raw.steering_count);
            this.args = args;
        }

        /// <summary>The tick. The first is 0.</summary>
        public uint Tick { get; }

        /// <summary>How many agents made a decision.</summary>
        public uint Decisions { get; }

        /// <summary>The starts and stops, in the order in which to apply them.</summary>
        public ReadOnlySpan<Command> Commands { get; }

        /// <summary>How the agents that stock motions are moving want to move.</summary>
        public ReadOnlySpan<Steer> Steering { get; }

        /// <summary>The arguments of one of this report's commands, in the order of the handler's parameters.</summary>
        public ReadOnlySpan<Arg> ArgsOf(in Command command) => args.Slice((int)command.Raw.first_arg, (int)command.Raw.arg_count);
    }

    /// <summary>Something that the engine asks of the game.</summary>
    public readonly struct Command
    {
        internal readonly WbCommand Raw;

        /// <summary>Start, stop or update.</summary>
        public CommandKind Kind => Raw.kind;

        /// <summary>The call.</summary>
        public Ticket Ticket => new Ticket(Raw.ticket);

        /// <summary>Whose call it is.</summary>
        public ulong Agent => Raw.ticket.agent;

        /// <summary>The code that the handler was declared with.</summary>
        public int Handler => unchecked((int)Raw.handler);

        /// <summary>Of a start: the name of the action that calls the handler.</summary>
        public ulong Action => Raw.action;

        /// <summary>Of a start: its context's target, or <see cref="Ids.None"/>.</summary>
        public ulong Target => Raw.context.target;

        /// <summary>Of a start: what it applies to.</summary>
        public Context Context => new Context(Raw.context);

        /// <summary>Of a stop: how the call ended.</summary>
        public Outcome Outcome => Raw.outcome;
    }

    /// <summary>One call of a handler, from its start to its stop. A ticket is never used for another.</summary>
    public readonly struct Ticket : IEquatable<Ticket>
    {
        private readonly WbTicket raw;

        /// <summary>A ticket from its parts, as when a saved game is loaded.</summary>
        public Ticket(ulong agent, uint serial, ushort channel, ushort depth) =>
            raw = new WbTicket { agent = agent, serial = serial, channel = channel, depth = depth };

        internal Ticket(WbTicket raw) => this.raw = raw;

        /// <summary>Whose call it is.</summary>
        public ulong Agent => raw.agent;

        /// <summary>Which of the agent's calls it is.</summary>
        public uint Serial => raw.serial;

        /// <summary>The channel that it runs on: 0 is <c>main</c>.</summary>
        public ushort Channel => raw.channel;

        /// <summary>0, or how many actions it runs inside.</summary>
        public ushort Depth => raw.depth;

        /// <summary>Whether they are the same call.</summary>
        public static bool operator ==(Ticket left, Ticket right) => left.Equals(right);

        /// <summary>Whether they are different calls.</summary>
        public static bool operator !=(Ticket left, Ticket right) => !left.Equals(right);

        /// <inheritdoc/>
        public bool Equals(Ticket other) => (Agent, Serial, Channel, Depth) == (other.Agent, other.Serial, other.Channel, other.Depth);

        /// <inheritdoc/>
        public override bool Equals(object? obj) => obj is Ticket other && Equals(other);

        /// <inheritdoc/>
        public override int GetHashCode() => HashCode.Combine(Agent, Serial);
    }

    /// <summary>An argument of a command.</summary>
    public readonly struct Arg
    {
        private readonly WbArg raw;

        /// <summary>Its name.</summary>
        public ulong Name => raw.name;

        /// <summary>Its value when the call started.</summary>
        public Value Value => new Value(raw.value);
    }

    /// <summary>How an agent wants to move in this tick.</summary>
    public readonly struct Steer
    {
        private readonly WbSteer raw;

        /// <summary>Who.</summary>
        public ulong Agent => raw.agent;

        /// <summary>World units a second. It is zero once when the agent comes to rest.</summary>
        public Vector2 Velocity => raw.velocity.ToVector();

        /// <summary>The unit vector along which it wants to look.</summary>
        public Vector2 Facing => raw.facing.ToVector();
    }

    /// <summary>Something that happened in a tick.</summary>
    public readonly struct EngineEvent
    {
        private readonly WbEvent raw;

        /// <summary>Its kind.</summary>
        public EventKind Kind => raw.kind;

        /// <summary>Whom it happened to.</summary>
        public ulong Agent => raw.agent;

        /// <summary>The name of the action, or of what a notice says, such as <c>plan_found</c>.</summary>
        public ulong Name => raw.name;

        /// <summary>Of a notice: the name of the goal, order or other definition that it is about.</summary>
        public ulong? Subject => raw.subject.UnlessNone();

        /// <summary>What the action applies to, or what else the notice concerns.</summary>
        public Context Context => new Context(raw.context);

        /// <summary>Of a start: the score that it won with.</summary>
        public float Score => raw.score;

        /// <summary>Of a stop: why.</summary>
        public Reason Reason => raw.reason;

        /// <summary>Of a stop that failed, timed out or was rejected: the name of the leaf that failed.</summary>
        public ulong? Leaf => raw.leaf.UnlessNone();

        /// <summary>The name of the reason for that failure, or for a failed order. <c>Engine.Text</c> has both texts until the next tick.</summary>
        public ulong? Why => raw.why.UnlessNone();
    }
}
