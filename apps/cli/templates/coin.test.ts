// Run it with: npm test
const coin = workspace.find("Coin");
const start = coin.position;

const ada = test.join("Ada");
ada.setInput({ move: Vector3.new(0, 0, -1) });
test.waitUntil(() => ada.player.getAttribute("coins"));

test.equal(ada.player.getAttribute("coins"), 1);
assert(coin.position !== start, "the coin should move on");
