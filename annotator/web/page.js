// Around textual-serve's terminal: sends the link's token, and says in plain words why a session ended.
"use strict";

const SAVED = "Every answer that the screen confirmed is saved.";
// A heading, an explanation and a button for each Ending in session.py.
const ENDINGS = {
  unknown: ["This link is not valid", "Check that you have all of it, including what follows the #. Or ask for a new one."],
  revoked: ["This link has been revoked", `${SAVED} To go on, ask whoever sent it for a new one.`],
  full: ["The server is full", "Too many people are labelling just now. Try again in a few minutes.", "Try again"],
  moved: ["Your link is open somewhere else", `It works in one tab at a time. ${SAVED}`, "Use it here"],
  idle: ["Paused", `You were away for an hour. ${SAVED}`, "Carry on"],
  left: ["Everything is saved", "You can close this tab. The same link brings you back to where you were.", "Carry on"],
  stopped: ["The server has been stopped", `${SAVED} Your link will work again once it is back.`, "Reconnect"],
  failed: ["Something went wrong on the server", `${SAVED} If it happens again, tell whoever sent you the link.`, "Reconnect"],
  dropped: ["The connection was lost", `${SAVED} You will carry on from where you were.`, "Reconnect"],
};
const ENDED = 4000;
const SHORTEST_SCREEN = 100; // Bytes. What comes before it only sets up the terminal.
const PING_MILLISECONDS = 10000;

const terminal = document.getElementById("terminal");
const notice = document.getElementById("notice");
const button = notice.querySelector("button");
const token = location.hash.slice(1);

function end(why) {
  if (notice.dataset.ending) return;
  const [heading, explanation, offer] = ENDINGS[why];
  notice.dataset.ending = why;
  notice.querySelector("h1").textContent = heading;
  notice.querySelector("p").textContent = explanation;
  button.textContent = offer ?? "";
  button.hidden = !offer;
  notice.hidden = false;
  terminal.inert = true;
  button.focus();
}

function takeKeys() {
  if (notice.hidden) terminal.querySelector("textarea").focus();
}

// textual.js opens the socket and keeps it to itself, so this is the only way in.
window.WebSocket = class extends WebSocket {
  #heard = true;

  constructor(url) {
    super(url);
    const light = matchMedia("(prefers-color-scheme: light)").matches;
    this.addEventListener("open", () => this.send(JSON.stringify(["link", token, light])));
    this.addEventListener("message", ({ data }) => this.#receive(data));
    this.addEventListener("close", ({ code, reason }) => end(code === ENDED ? reason : "dropped"));
    setInterval(() => this.#ping(), PING_MILLISECONDS);
  }

  send(data) {
    if (this.readyState === this.OPEN) super.send(data);
  }

  #receive(data) {
    this.#heard = true;
    if (typeof data === "string") {
      const [kind, text] = JSON.parse(data);
      if (kind === "title") document.title = text;
    } else if (data.byteLength > SHORTEST_SCREEN && !notice.hidden && !notice.dataset.ending) {
      notice.hidden = true;
      takeKeys();
    }
  }

  // A browser can take minutes to notice that the network has gone.
  #ping() {
    if (!this.#heard) {
      end("dropped");
      this.close();
    }
    this.#heard = false;
    this.send(JSON.stringify(["ping", `${Date.now()}`]));
  }
};

// The terminal would open any address in an item at a click, and items are nobody's to trust.
window.open = () => null;

// Reloading, zooming, pasting and the like stay the browser's; the terminal would swallow their keys.
addEventListener(
  "keydown",
  (event) => {
    const withControl = event.ctrlKey && !event.altKey && /^[-+=0lprv]$/i.test(event.key);
    if (withControl || /^F\d+$/.test(event.key)) event.stopPropagation();
  },
  true,
);
addEventListener("click", takeKeys);
addEventListener("hashchange", () => location.reload());
button.addEventListener("click", () => location.reload());

const connect = window.onload;
window.onload = async () => {
  if (!token) return end("unknown");
  // textual.js takes orders from the query, such as an address to fetch.
  history.replaceState(null, "", location.pathname + location.hash);
  terminal.dataset.sessionWebsocketUrl = new URL("ws", location.href).href.replace(/^http/, "ws");
  // At least 80 columns and 24 rows, even in a small window.
  terminal.dataset.fontSize = Math.max(7, Math.min(17, Math.floor(innerWidth / 51), Math.floor(innerHeight / 33)));
  // The terminal measures its letters once.
  await document.fonts.load('16px "Roboto Mono"').catch(() => {});
  connect();
};
