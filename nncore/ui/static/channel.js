// A socket with one request in flight. Whatever happens meanwhile is sent as one request afterwards.
import { fill } from "./slots.js";

export class Channel {
  constructor(view, bench, request, { poll = false, opened, closed, replied } = {}) {
    Object.assign(this, { view, bench, request, poll, opened, closed, replied, actions: [], notBefore: 0 });
    this.connect();
  }

  connect() {
    if (this.ended) return;
    this.socket = new WebSocket(`${location.origin.replace("http", "ws")}/lab/live/${this.view}/${this.bench}`);
    this.socket.onopen = () => {
      this.busy = false;
      this.opened?.();
      this.ask();
    };
    this.socket.onmessage = ({ data }) => this.receive(JSON.parse(data));
    this.socket.onclose = () => {
      this.closed?.();
      setTimeout(() => this.connect(), 1000);
    };
  }

  // An urgent request goes at once; another respects the wait that the server asked for.
  ask(urgent = true, action = null) {
    if (action) this.actions.push(action);
    this.wanted = true;
    this.urgent ||= urgent;
    clearTimeout(this.timer);
    if (this.busy || this.socket.readyState !== WebSocket.OPEN) return;
    const early = this.notBefore - performance.now();
    if (!this.urgent && early > 0) {
      this.timer = setTimeout(() => this.ask(), early);
      return;
    }
    Object.assign(this, { busy: true, wanted: false, urgent: false, sent: performance.now() });
    this.socket.send(JSON.stringify({ visible: !document.hidden, ...this.request(), ...this.actions.shift() }));
  }

  receive(reply) {
    this.busy = false;
    this.notBefore = this.sent + reply.wait;
    fill(reply.slots, `${this.bench}-`);
    this.replied?.(reply);
    if (this.poll || this.wanted || this.actions.length) this.ask(this.actions.length > 0);
  }

  end() {
    this.ended = true;
    clearTimeout(this.timer);
    this.socket.onmessage = this.socket.onclose = null;
    this.socket.close();
  }

  // Buttons that Python marked with data-action send it here.
  listen(root, actions, signal) {
    const clicked = ({ target }) => {
      const { action, label } = target.closest("[data-action]")?.dataset ?? {};
      if (actions.includes(action)) this.ask(true, { action, label });
    };
    root.addEventListener("click", clicked, { signal });
  }
}
