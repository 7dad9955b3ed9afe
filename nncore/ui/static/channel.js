// The tab's socket, with one request in flight. Whatever happens meanwhile is sent as one request afterwards.
const HEARTBEAT = 10_000; // Tells the server that the page is still being looked at.
const LATE = 2500; // A plain request that takes this long means that the connection has gone.

export class Channel {
  constructor({ request, opened, replied }) {
    Object.assign(this, { request, opened, replied, actions: [], notBefore: 0 });
    this.connect();
    setInterval(() => this.ask(false), HEARTBEAT);
    document.addEventListener("visibilitychange", () => this.ask());
    addEventListener("offline", () => this.ask()); // A server on this machine still answers.
  }

  connect() {
    this.socket = new WebSocket(new URL("../live", import.meta.url).href.replace("http", "ws"));
    this.socket.onopen = () => {
      this.busy = false;
      this.opened();
      this.ask();
    };
    this.socket.onmessage = ({ data }) => (data === "poke" ? this.ask(false) : this.receive(JSON.parse(data)));
    this.socket.onclose = () => this.reconnect();
  }

  reconnect() {
    clearTimeout(this.late);
    this.socket.onmessage = this.socket.onclose = null;
    this.socket.close();
    this.actions = []; // Pressed for a page that may no longer be true.
    document.body.classList.add("lab-offline");
    setTimeout(() => this.connect(), 1000);
  }

  // An urgent request goes at once; another respects the wait that the server asked for.
  ask(urgent = true, action = null) {
    if (this.socket.readyState !== WebSocket.OPEN) return;
    if (action) this.actions.push(action);
    this.wanted = true;
    this.urgent ||= urgent;
    clearTimeout(this.timer);
    if (this.busy) return;
    const early = this.notBefore - performance.now();
    if (!this.urgent && early > 0) {
      this.timer = setTimeout(() => this.ask(), early);
      return;
    }
    Object.assign(this, { busy: true, wanted: false, urgent: false, sent: performance.now() });
    const next = this.actions.shift();
    this.socket.send(JSON.stringify({ visible: !document.hidden, ...this.request(), action: next }));
    this.late = setTimeout(() => this.overdue(), next ? 8 * LATE : LATE);
  }

  overdue() {
    document.body.classList.add("lab-offline");
    this.late = setTimeout(() => this.reconnect(), 8 * LATE);
  }

  receive(reply) {
    clearTimeout(this.late);
    document.body.classList.remove("lab-offline");
    this.busy = false;
    this.notBefore = this.sent + reply.wait;
    this.replied(reply);
    if (this.wanted || this.actions.length) this.ask(this.actions.length > 0);
  }
}
