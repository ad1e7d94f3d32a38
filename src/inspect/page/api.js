// The JSON interface, which docs/inspector.md describes.

/**
 * @typedef {[number, number, number]} Point
 * @typedef {null | boolean | number | string | JsonList | JsonObject} Json
 * @typedef {Json[]} JsonList
 * @typedef {{ [name: string]: Json | undefined }} JsonObject
 *
 * @typedef {object} Status
 * @property {number} version
 * @property {string} title
 * @property {"local" | "server" | "host" | "client" | "replay"} role
 * @property {number} tick
 * @property {number} tick_rate
 * @property {number} entities
 * @property {boolean} editable
 * @property {boolean} paused
 * @property {boolean} held
 * @property {{ first: number, last: number } | null} history
 * @property {{ first: number, last: number, interval: number, speed: number } | null} replay
 * @property {string[]} layers
 *
 * @typedef {{ client: string, bytes_sent: number, bytes_received: number, rtt_ms: number, loss: number }} Client
 * @typedef {{ replicator: string, component: string, field: string, bytes: number }} FieldTraffic
 *
 * @typedef {object} Stats
 * @property {number} ticks
 * @property {number} seconds
 * @property {number} dropped_ticks
 * @property {number} memory_bytes
 * @property {{ name: string, kind: "fixed" | "update" | "library", ms: number }[]} times
 * @property {[number, number][]} recent
 * @property {{ clients: Client[], fields: FieldTraffic[] } | null} network
 *
 * @typedef {{ name: string, storage: string, size: number, count: number, bytes: number }} ComponentType
 * @typedef {{ entity: string, kind: string | null, label: string | null, prefab: boolean }} Row
 *
 * @typedef {{ type: string, capacity?: number, element?: Kind, fields?: Field[] }} Kind
 * @typedef {Kind & { name: string, networked: boolean }} Field
 *
 * @typedef {object} Component
 * @property {string} name
 * @property {string} storage
 * @property {boolean} buffer
 * @property {boolean} hosted
 * @property {boolean} enabled
 * @property {Field[]} fields
 * @property {Json} value
 * @property {boolean} cut
 *
 * @typedef {{ kind: string, depth: number, text: string, value: number | null }} BrainLine
 *
 * @typedef {object} Details
 * @property {number} tick
 * @property {string} entity
 * @property {string | null} kind
 * @property {string | null} label
 * @property {Point | null} position
 * @property {Point[]} path
 * @property {string[]} children
 * @property {{ id: number, seen_by: string[] } | null} network
 * @property {Component[]} components
 * @property {{ name: string, base: number, current: number, max: number | null }[]} attributes
 * @property {string[]} tags
 * @property {{ effect: string, source: string | null, stacks: number, ticks_left: number | null, duration: number }[]} effects
 * @property {{ ability: string, charges: number, ticks_until_ready: number, cooldown: number, running: boolean }[]} abilities
 * @property {{ payload: string | null, data: string, ticks_left: number, interval: number, looping: boolean }[]} timers
 * @property {BrainLine[] | null} brain
 *
 * @typedef {{ kind: string | null, count: number, entities: string, positions: string }} PackedGroup
 * @typedef {{ version: string, triangles?: string, lines?: string }} LevelPart
 *
 * @typedef {object} Answers
 * @property {Status} status
 * @property {Stats} stats
 * @property {{ components: ComponentType[] }} components
 * @property {{ tick: number, total: number, entities: Row[] }} entities
 * @property {Details} entity
 * @property {{ tick: number, groups: PackedGroup[], lines: Record<string, string> }} scene
 * @property {{ level: LevelPart | null, navmesh: LevelPart | null }} level
 * @property {object} wait
 * @property {Status} control
 * @property {object} edit
 */

/** The game answered, and said no. */
export class Refusal extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** @param {Response} response */
async function read(response) {
  const body = await response.json();
  if (!response.ok) throw new Refusal(response.status, body.error);
  return body;
}

/**
 * @template {keyof Answers} Call
 * @param {Call} call
 * @param {Record<string, string | number | boolean | null>} query What is null is left out.
 * @returns {Promise<Answers[Call]>}
 */
export async function get(call, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value !== null);
  return read(await fetch(`api/${call}?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}`));
}

/**
 * @template {"control" | "edit"} Call
 * @param {Call} call
 * @param {JsonObject} body
 * @returns {Promise<Answers[Call]>}
 */
export async function post(call, body) {
  const headers = { "Content-Type": "application/json" };
  return read(await fetch(`api/${call}`, { method: "POST", headers, body: JSON.stringify(body) }));
}

/** @param {string} packed Base64. */
export function unpack(packed) {
  const text = atob(packed);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes.buffer;
}
