using System.Numerics;

namespace Warband
{
    public sealed unsafe partial class Engine
    {
        /// <summary>How an agent decides in the next tick: every candidate, factor by factor. It costs a clone.</summary>
        public string Explain(ulong agent, Format format = Format.Text)
        {
            byte* text;
            return Read(Native.wb_explain(handle, agent, (int)format, &text), &text);
        }

        /// <summary>Why an agent does not choose an action in the next tick. It costs a clone.</summary>
        public string WhyNot(ulong agent, string action, Format format = Format.Text)
        {
            byte* text;
            return Read(Native.wb_why_not(handle, agent, action, (int)format, &text), &text);
        }

        /// <summary>An entity's kind, actions, states, plan, orders, claims and memory, as JSON. It is cheap.</summary>
        public string Inspect(ulong entity)
        {
            byte* text;
            return Read(Native.wb_inspect(handle, entity, &text), &text);
        }

        /// <summary>Each of an agent's goals, with its plan or why it has none, as JSON.</summary>
        public string Goals(ulong agent)
        {
            byte* text;
            return Read(Native.wb_goals(handle, agent, &text), &text);
        }

        /// <summary>Every claim on a SmartObject's slots and quantities, as JSON.</summary>
        public string Claims()
        {
            byte* text;
            return Read(Native.wb_claims(handle, &text), &text);
        }

        /// <summary>The points by which a stock motion is taking an agent on from a position, as JSON.</summary>
        public string Route(ulong agent, Vector2 position)
        {
            byte* text;
            return Read(Native.wb_route(handle, agent, position.ToRaw(), &text), &text);
        }

        /// <summary>Each side's influence of this name at a point, as JSON.</summary>
        public string Influence(string name, Vector2 point)
        {
            byte* text;
            return Read(Native.wb_influence(handle, name, point.ToRaw(), &text), &text);
        }

        /// <summary>The considerations that scored 0 for a missing input since this was last asked, as JSON.</summary>
        public string TakeMissingInputs()
        {
            byte* text;
            return Read(Native.wb_take_missing_inputs(handle, &text), &text);
        }

        /// <summary>The errors of the last load, with their places, as JSON.</summary>
        public string Diagnostics()
        {
            byte* text;
            return Read(Native.wb_diagnostics(handle, &text), &text);
        }

        /// <summary>Every name that the game has declared, as JSON for <c>warband check --registry</c>.</summary>
        public string Export()
        {
            byte* text;
            return Read(Native.wb_export(handle, &text), &text);
        }

        /// <summary>The text of a name that the engine gave, or an empty one.</summary>
        public string Text(ulong name)
        {
            byte* text;
            return Read(Native.wb_text(handle, name, &text), &text);
        }

        /// <summary>The value of one of the specs' <c>expressions</c>, with an agent as <c>self</c>.</summary>
        public Value Evaluate(string expression, ulong agent = Ids.None)
        {
            WbValue result;
            Check(Native.wb_evaluate(handle, expression, agent, &result));
            return new Value(result);
        }
    }
}
