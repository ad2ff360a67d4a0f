// Uses the page of `fxi view` in a browser, which the files of this folder share.
//   node --test tools/clients/view/all.test.js

import "./controls.test.js";
import "./drawing.js";
import "./panel.js";
import "./side_by_side.js";
