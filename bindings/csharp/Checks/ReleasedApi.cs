// Most of the wrapper is generated, so renaming a parameter in Rust could break a game's named arguments unnoticed.

using System.Reflection;
using System.Runtime.CompilerServices;
using static Expectations;

internal static class ReleasedApi
{
    private const BindingFlags Declared = BindingFlags.Public | BindingFlags.Instance | BindingFlags.Static | BindingFlags.DeclaredOnly;

    /// <summary>Every line of ReleasedApi.txt must still describe a public member.</summary>
    public static void ExpectStillPresent()
    {
        var released = File.ReadAllLines(Path.Combine(AppContext.BaseDirectory, "ReleasedApi.txt"));
        var missing = released.Except(Members()).ToArray();
        Expect(released.Length > 0 && missing.Length == 0, $"these released members:\n{string.Join('\n', missing)}");
    }

    private static IEnumerable<string> Members() =>
        from type in typeof(Warband.Engine).Assembly.GetExportedTypes()
        from member in type.GetMembers(Declared)
        where member is MethodBase or FieldInfo { IsLiteral: true }
        select $"{type.Name}.{member.Name}{Describe(member)}".Replace("System.", "").Replace("Warband.", "");

    private static string Describe(MemberInfo member) => member switch
    {
        FieldInfo constant => $" = {constant.GetRawConstantValue()}",
        MethodInfo method => $"({Parameters(method)}): {method.ReturnType}{TupleNames(method.ReturnParameter)}",
        _ => $"({Parameters((MethodBase)member)})",
    };

    private static string Parameters(MethodBase method) => string.Join(", ", method.GetParameters().Select(it =>
        $"{it.ParameterType} {it.Name}{(it.HasDefaultValue ? $" = {it.DefaultValue ?? "default"}" : "")}"));

    private static string TupleNames(ParameterInfo result) =>
        result.GetCustomAttribute<TupleElementNamesAttribute>() is { } names ? $" ({string.Join(", ", names.TransformNames)})" : "";
}
