// One process, so that all tests share one browser.

import "./game.js";
import "./graph.js";
import "./page.js";
import "./player.js";
