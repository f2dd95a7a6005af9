using System;
using System.Text;
using static Ambit.Native;

namespace Ambit;

/// <summary>Who a player is and what it may see. The world's name, the groups and the data share 207 bytes.</summary>
public sealed unsafe class Claims
{
    public ulong Player { get; set; }
    public string World { get; set; } = "default";
    public ulong[] Groups { get; set; } = [];
    /// <summary>The focus is leashed to it until there is an avatar.</summary>
    public Vec3 Start { get; set; }
    /// <summary>0 stands for the world's default radius.</summary>
    public float MaxRadiusMeters { get; set; }
    public bool FreeFocus { get; set; }
    public bool Trusted { get; set; }
    public bool Counts { get; set; }
    /// <summary>The game's own bytes, for its workers.</summary>
    public byte[] Data { get; set; } = [];

    internal static Claims? From(ambit_claims_t* raw) => raw == null ? null : new Claims
    {
        Player = raw->player,
        World = Utf8.Read(raw->world),
        Groups = new ReadOnlySpan<ulong>(raw->groups, (int)raw->group_count).ToArray(),
        Start = raw->start,
        MaxRadiusMeters = raw->max_radius_m,
        FreeFocus = raw->free_focus,
        Trusted = raw->trusted,
        Counts = raw->counts,
        Data = new ReadOnlySpan<byte>(raw->data, (int)raw->data_size).ToArray(),
    };

    internal void CopyTo(ambit_claims_t* raw)
    {
        ReadOnlySpan<byte> world = Encoding.UTF8.GetBytes(Arguments.Whole(Arguments.Required(World, nameof(World))) + "\0"), data = Data;
        ReadOnlySpan<ulong> groups = Groups;
        Arguments.AtMost(world.Length - 1, Limits.ClaimsWorldBytes - 1, "bytes in the world's name");
        Arguments.AtMost(groups.Length, Limits.ClaimsMaxGroups, "groups");
        Arguments.AtMost(data.Length, Limits.ClaimsMaxDataBytes, "bytes of data");
        ambit_claims_init(raw, (uint)sizeof(ambit_claims_t));
        world.CopyTo(new Span<byte>(raw->world, world.Length));
        groups.CopyTo(new Span<ulong>(raw->groups, groups.Length));
        data.CopyTo(new Span<byte>(raw->data, data.Length));
        (raw->player, raw->group_count, raw->data_size) = (Player, (uint)groups.Length, (uint)data.Length);
        (raw->start, raw->max_radius_m) = (Start, MaxRadiusMeters);
        (raw->free_focus, raw->trusted, raw->counts) = (FreeFocus, Trusted, Counts);
    }
}

/// <summary>Keys, and the connect tokens that a game's backend gives its players. Any thread may call these.</summary>
public static unsafe class Tokens
{
    /// <summary>The key of <c>--dev</c>. Everybody knows it, so it is for loopback only.</summary>
    public static string DevKey => Utf8.Read(ambit_dev_key());

    /// <summary>The worker secret of <c>--dev</c>.</summary>
    public static string DevSecret => Utf8.Read(ambit_dev_secret());

    /// <summary>A new token key or worker secret.</summary>
    public static string GenerateKey()
    {
        byte* key = stackalloc byte[Limits.KeyBytes];
        byte* text = stackalloc byte[Limits.KeyTextBytes];
        AmbitException.Check(ambit_key_generate(key));
        return Utf8.Read(ambit_key_format(key, text));
    }

    /// <summary>Makes a token for numeric addresses with commas between them. By default the player has 30 s to
    /// connect, and 10 s of silence end the connection.</summary>
    public static byte[] Make(string key, string gateways, Claims claims, uint? lifetimeSeconds = null, uint? timeoutSeconds = null)
    {
        ambit_claims_t rawClaims;
        Arguments.Required(claims, nameof(claims)).CopyTo(&rawClaims);
        using var rawKey = new Utf8(Arguments.Required(key, nameof(key)));
        using var rawGateways = new Utf8(Arguments.Required(gateways, nameof(gateways)));
        ambit_token_options_t options;
        ambit_token_options_init(&options, (uint)sizeof(ambit_token_options_t));
        options.key = rawKey.Bytes;
        options.gateways = rawGateways.Bytes;
        options.claims = &rawClaims;
        options.lifetime_s = lifetimeSeconds ?? options.lifetime_s;
        options.timeout_s = timeoutSeconds ?? options.timeout_s;
        byte* reason = stackalloc byte[Limits.TokenReasonBytes];
        var token = new byte[Limits.TokenBytes];
        fixed (byte* bytes = token)
        {
            int result = ambit_token_make(&options, bytes, reason, Limits.TokenReasonBytes);
            return result < 0 ? throw new AmbitException((ErrorCode)result, Utf8.Read(reason)) : token;
        }
    }

    /// <summary>Reads a token in base64, as <c>ambit token</c> prints it and <c>Convert.ToBase64String</c> writes it.</summary>
    public static byte[] Parse(string text)
    {
        var token = new byte[Limits.TokenBytes];
        fixed (byte* bytes = token)
            AmbitException.Check(ambit_token_parse(Arguments.Whole(Arguments.Required(text, nameof(text))), bytes));
        return token;
    }
}
