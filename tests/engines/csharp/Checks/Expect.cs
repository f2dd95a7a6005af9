using System;
using System.Runtime.CompilerServices;
using System.Threading;
using Ambit;

namespace Checks
{
    internal static class Expect
    {
        public static int Passed { get; private set; }

        public static void True(bool holds, string what = "", [CallerMemberName] string test = "", [CallerLineNumber] int line = 0)
        {
            if (!holds)
                throw new InvalidOperationException($"{test}, line {line}: {what}");
            Passed++;
        }

        public static void Equal<T>(T actual, T expected, [CallerMemberName] string test = "", [CallerLineNumber] int line = 0) =>
            True(Equals(actual, expected), $"{actual} is not {expected}", test, line);

        public static void Near(double actual, double expected, [CallerMemberName] string test = "", [CallerLineNumber] int line = 0) =>
            True(Math.Abs(actual - expected) < 0.01, $"{actual} is not {expected}", test, line);

        public static T Throws<T>(Action action, string cause, [CallerMemberName] string test = "", [CallerLineNumber] int line = 0)
            where T : Exception
        {
            // Under Wine 8, .NET 8 crashes at the second exception that a thread catches, whatever threw it.
            Exception? failure = null;
            var thread = new Thread(() => failure = FailureOf(action));
            thread.Start();
            thread.Join();
            True(failure is T && failure.Message.Contains(cause), $"expected {typeof(T)} with '{cause}', but got {failure}", test, line);
            return (T)failure!;
        }

        public static void Fails(ErrorCode code, string cause, Action action, [CallerMemberName] string test = "", [CallerLineNumber] int line = 0) =>
            Equal(Throws<AmbitException>(action, cause, test, line).Code, code, test, line);

        private static Exception? FailureOf(Action action)
        {
            try
            {
                action();
                return null;
            }
            catch (Exception failure)
            {
                return failure;
            }
        }
    }
}
