using System;
using Checks;

try
{
    Action run = args[0] switch
    {
        "shop-worker" => () => Shop.Serve(args[1]),
        "shop-client" => Shop.Visit,
        "game" => () => Game.Run(args[1], args[2]),
        "vectors" => Vectors.Echo,
        "publish" => () => Bench.Publish(args[1]),
        "draw" => Bench.Draw,
        _ => throw new ArgumentException($"there is no job '{args[0]}'"),
    };
    run();
    return 0;
}
catch (Exception failure)
{
    Console.Error.WriteLine(failure);
    return 1;
}
