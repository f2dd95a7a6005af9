using System;
using System.Linq;
using System.Reflection;
using Ambit;
using SampleSchema;

namespace Checks
{
    /// <summary>Reads lines of "section name hex", and prints each value and what it encodes to.</summary>
    internal static class Vectors
    {
        public static void Echo()
        {
            while (Console.ReadLine()?.Split(' ') is string[] words)
            {
                Type section = typeof(Fields).Assembly.GetType($"SampleSchema.{words[0]}s", throwOnError: true, ignoreCase: true);
                object item = section.GetField(words[1].Replace("_", ""), BindingFlags.Public | BindingFlags.Static | BindingFlags.IgnoreCase).GetValue(null);
                byte[] bytes = Enumerable.Range(0, words[2].Length / 2).Select(i => Convert.ToByte(words[2].Substring(2 * i, 2), 16)).ToArray();
                typeof(Vectors).GetMethod(nameof(EchoOne)).MakeGenericMethod(item.GetType().GenericTypeArguments).Invoke(null, new[] { item, bytes });
            }
        }

        public static void EchoOne<T>(SchemaItem<T> item, byte[] bytes)
        {
            T value = item.Decode(bytes);
            var again = new byte[item.MaxBytes];
            Json.Print(new { value, hex = Json.Hex(again.AsSpan(0, item.Encode(value, again)).ToArray()) });
        }
    }
}
