using System.Collections.Generic;
using System.Linq;

namespace Warband
{
    public sealed unsafe partial class Engine
    {
        /// <summary>A hash of each part of the state, such as <c>trackers</c> or <c>memory</c>, by its name.</summary>
        public Dictionary<string, ulong> Checksums()
        {
            WbChecksum* all;
            nuint count;
            Check(Native.wb_checksums(handle, &all, &count));
            return ToArray(all, count).ToDictionary(it => Text(it.id), it => it.checksum);
        }

        /// <summary>A hash of each entity's share of one part, by its id.</summary>
        public Dictionary<ulong, ulong> EntityChecksums(string part)
        {
            WbChecksum* all;
            nuint count;
            Check(Native.wb_entity_checksums(handle, part, &all, &count));
            return ToArray(all, count).ToDictionary(it => it.id, it => it.checksum);
        }
    }
}
