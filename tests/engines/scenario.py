import asyncio
import os

from tumble_client import CallError, CloseError, CloseReason, Stat, Vector3, connect


async def main():
    client = await connect(os.environ["ADDRESS"], token=os.environ["TOKEN"], predict=True)
    character = await client.until(lambda: client.character)
    print("joined as", character.name)
    crate = client["Crate"]
    await client.until(lambda: abs(crate.position.y - 1) < 0.05)
    print("the crate fell")
    client.set_input(move=(1, 0))
    await client.until(lambda: character.position.x > 8)
    client.set_input()
    print("walked,", "predicted" if character.predicted else "not predicted")
    heard = []
    client.received.connect(lambda remote, values: heard.extend(values))
    client["Echo"].send("é", 2 ** 53 + 1, {"at": [Vector3(1, 2, 3)]}, crate)
    word, number, table, thing = await client.until(lambda: heard)
    print(f"echo: {word} {number} {table['at'][0].z:g} {thing.name}")
    changed = []
    client.attribute_changed.connect(lambda instance, name: changed.append(name))
    print("sum:", await client["Sum"].call(2, 3))
    try:
        await client["Sum"].call(2)
    except CallError as error:
        print("refused:", error)
    await client.until(lambda: "score" in changed)
    print("score:", client.workspace.attribute("score"))
    await client.until(lambda: client.stat(Stat.SILENCE) > 2)
    await client.until(lambda: client.workspace.attribute("back"))
    print("survived")
    client["Echo"].send("done")
    try:
        await client.until(lambda: False)
    except CloseError as error:
        print("kicked:" if error.reason == CloseReason.KICKED else error.reason, error)


asyncio.run(main())
