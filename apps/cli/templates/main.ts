// Whoever reaches the coin scores, and the coin moves on.
const coin = workspace.find("Coin");
Players.sharedAttributes = ["coins"]; // so that the page can show them

coin.touched.connect((other) => {
    const player = Players.getPlayerFromCharacter(other);
    if (!player) return;
    const coins: number = (player.getAttribute("coins") ?? 0) + 1;
    player.setAttribute("coins", coins);
    print(`${player.name} has ${coins}`);
    const angle = Math.atan2(coin.position.z, coin.position.x) + 1 + 4 * Math.random();
    coin.teleport(Vector3.new(15 * Math.cos(angle), 3, 15 * Math.sin(angle)));
});
