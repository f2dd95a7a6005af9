using System;
using static Ambit.Arguments;
using static Ambit.Native;

namespace Ambit;

public sealed unsafe partial class Worker
{
    /// <summary>Gives some kinds these rules, in place of any that they had. Tiers come by rising distance.</summary>
    public void SetKindRules(ReadOnlySpan<ushort> kinds, KindRules rules, ReadOnlySpan<Tier> tiers = default, string? world = null)
    {
        AtMost(tiers.Length, Limits.MaxTiers, "tiers");
        tiers.CopyTo(new Span<Tier>(&rules.tiers0, Limits.MaxTiers));
        (rules.size, rules.tier_count) = ((uint)sizeof(KindRules), (uint)tiers.Length);
        fixed (ushort* pinned = kinds)
            Check(ambit_worker_set_kind_rules(Handle, Whole(world), pinned, (nuint)kinds.Length, &rules));
    }

    /// <summary>Adds or replaces an occluder with the next commit. Its id has nothing to do with entities'.</summary>
    public void SetOccluder(ulong id, Occluder occluder, string? world = null) =>
        Check(Required(occluder, nameof(occluder)).SetIn(Handle, Whole(world), id));

    public void OpenOccluder(ulong id, bool isOpen, string? world = null) =>
        Check(ambit_worker_open_occluder(Handle, Whole(world), id, Flag(isOpen)));

    public void RemoveOccluder(ulong id, string? world = null) => Check(ambit_worker_remove_occluder(Handle, Whole(world), id));

    public void ClearOccluders(string? world = null) => Check(ambit_worker_clear_occluders(Handle, Whole(world)));

    /// <summary>Members of the group are sent the entity through occluders, and with a lookout, whatever it can see.</summary>
    public void SetTeam(ulong id, ulong team, bool isLookout = false) => Check(ambit_worker_set_team(Handle, id, team, Flag(isLookout)));
}
