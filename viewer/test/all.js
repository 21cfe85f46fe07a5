// In one process, so that all tests share one browser.
import "./timeline.js";
import "./answers.js";
import "./profile.js";
import "./frames.js";
import "./names.js";
import "./log.js";
import "./spans.js";
import "./device.js";
