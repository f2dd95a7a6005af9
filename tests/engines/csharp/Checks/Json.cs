using System;
using System.Collections;
using System.Globalization;
using System.Linq;

namespace Checks
{
    /// <summary>Writes values as tests/schema/vectors.json has them, in ASCII.</summary>
    internal static class Json
    {
        public static void Print(object value) => Console.WriteLine(Of(value));

        public static string Hex(byte[] bytes) => BitConverter.ToString(bytes).Replace("-", "").ToLowerInvariant();

        private static string Of(object value) => value switch
        {
            bool truth => truth ? "true" : "false",
            double number => number.ToString("G17", CultureInfo.InvariantCulture),
            int or long => ((IFormattable)value).ToString(null, CultureInfo.InvariantCulture),
            string text => $"\"{string.Concat(text.Select(letter => char.IsLetterOrDigit(letter) && letter < 128 ? $"{letter}" : $"\\u{(int)letter:x4}"))}\"",
            ulong or Enum => $"\"{value}\"",
            byte[] bytes => Of(Hex(bytes)),
            IEnumerable items => $"[{string.Join(",", items.Cast<object>().Select(Of))}]",
            _ => "{" + string.Join(",", value.GetType().GetFields().Select(field => $"\"{field.Name}\":{Of(field.GetValue(value))}").Concat(
                value.GetType().GetProperties().Select(property => $"\"{property.Name}\":{Of(property.GetValue(value))}"))) + "}",
        };
    }
}
