// What browsers differ in: history, keys and layout. CI runs these in Firefox too.
//   BROWSER=firefox node --test tools/clients/view/controls.test.js

import "./address.js";
import "./keyboard.js";
import "./windows.js";
