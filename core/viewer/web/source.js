// Where the data comes from: `kflow serve`, or the blocks of an exported file.

class Server {
  isLive = true;

  async #get(what, parameters) {
    const response = await fetch(`api/${what}?${new URLSearchParams(parameters)}`).catch(() => {
      throw new Error('kflow serve does not answer. Is it still running?');
    });
    if (!response.ok) throw new Error(await response.text());
    return response;
  }

  async #json(what, parameters) {
    return (await this.#get(what, parameters)).json();
  }

  runs(filters) {
    return this.#json('runs', filters);
  }

  outline(run, seen) {
    return this.#json('outline', { run, ...seen });
  }

  span(run, seq) {
    return this.#json('span', { run, seq });
  }

  search(run, text) {
    return this.#json('search', { run, text });
  }

  async file(run, blob) {
    return (await this.#get('file', { run, blob })).arrayBuffer();
  }
}

class ExportedFile {
  isLive = false;
  // The scripts start before the browser has read the blocks that follow them.
  #loaded = new Promise((resolve) => addEventListener('DOMContentLoaded', resolve));

  async #block(id) {
    await this.#loaded;
    try {
      return JSON.parse(document.getElementById(id).textContent);
    } catch {
      throw new Error('This file has been cut off. Export the run again.');
    }
  }

  async outline() {
    return JSON.parse($('#outline').textContent);
  }

  span(run, seq) {
    return this.#block(`span-${seq}`);
  }

  async file(run, blob) {
    const { text, base64 } = await this.#block(`file-${blob}`);
    if (!base64) return new TextEncoder().encode(text);
    return Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  }

  async search(run, text) {
    const wanted = text.toLowerCase();
    const quoted = JSON.stringify(wanted).slice(1, -1);
    const holds = (value) => (typeof value === 'string'
      ? value.toLowerCase().includes(wanted)
      : JSON.stringify(value)?.toLowerCase().includes(quoted));
    const found = [];
    for (const { seq, name } of (await this.outline()).spans) {
      const { run: number, seq: same, address, files, ...columns } = await this.span(run, seq);
      const texts = [name, ...Object.values(columns)];
      for (const file of files) {
        texts.push(file.name, new TextDecoder().decode(await this.file(run, file.blob)));
      }
      if (texts.some(holds)) found.push(seq);
    }
    return found;
  }
}

const source = $('#outline') ? new ExportedFile() : new Server();
