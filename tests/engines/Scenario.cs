using System;
using System.Collections.Generic;
using System.Numerics;
using System.Threading.Tasks;
using Tumble;

static class Scenario
{
    static Client client;

    static void Until(Func<bool> condition)
    {
        while (!condition())
        {
            client.Wait(16);
            client.Poll();
        }
    }

    static Task<object[]> Ended(Task<object[]> call)
    {
        Until(() => call.IsCompleted);
        return call;
    }

    static float Frame()
    {
        client.Wait(16);
        client.Poll();
        client.SetInput(new Input { Move = new Vector2(1, 0) });
        ReadOnlySpan<Instance> parts;
        client.GetPoses(out parts);
        OwnCharacter own;
        client.TryGetOwnCharacter(out own);
        return parts.Length == 3 && client.Workspace.Find("Crate").Property("size").Vector.X == 2 ? own.Pose.Position.X : 0;
    }

    static void Main()
    {
        client = new Client(Environment.GetEnvironmentVariable("ADDRESS"), new Options { Token = Environment.GetEnvironmentVariable("TOKEN") });
        Until(() => client.JoinAsync().IsCompleted && client.Character.Exists);
        Console.WriteLine("joined as " + client.Character.Name);
        Instance crate = client.Workspace.Find("Crate"), echo = client.Workspace.Find("Echo"), sum = client.Workspace.Find("Sum");
        Until(() => Math.Abs(crate.Pose.Position.Y - 1) < 0.05);
        Console.WriteLine("the crate fell");
        while (Frame() < 4) { }
        long before = GC.GetAllocatedBytesForCurrentThread();
        while (Frame() < 16) { }
        if (GC.GetAllocatedBytesForCurrentThread() != before) Console.WriteLine("a steady frame allocates");
        client.SetInput(new Input());
        Console.WriteLine(client.Character.IsPredicted ? "walked, predicted" : "walked, not predicted");
        object[] heard = null;
        client.Received += (remote, values) => heard = values;
        echo.Send("é", (1L << 53) + 1, new Dictionary<string, object> { ["at"] = new[] { new Vector3(1, 2, 3) } }, crate);
        Until(() => heard != null);
        var at = (object[])((Dictionary<object, object>)heard[2])["at"];
        Console.WriteLine($"echo: {heard[0]} {heard[1]} {((Vector3)at[0]).Z} {((Instance)heard[3]).Name}");
        bool scored = false;
        client.AttributeChanged += (instance, name) => scored |= name == "score";
        Console.WriteLine("sum: " + Ended(sum.CallAsync(2, 3)).Result[0]);
        Console.WriteLine("refused: " + Ended(sum.CallAsync(2)).Exception.InnerException.Message);
        Until(() => scored);
        Console.WriteLine("score: " + client.Workspace.Attribute("score").Integer);
        Until(() => client.Measure(Stat.Silence) > 2);
        Until(() => client.Workspace.Attribute("back").Bool);
        Console.WriteLine("survived");
        client.Closed += why => Console.WriteLine($"{why.Reason.ToString().ToLowerInvariant()}: {why.Message}");
        echo.Send("done");
        Until(() => client.Error != null);
        client.Dispose();
    }
}
