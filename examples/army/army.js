// The rules: two sides march where they are sent, and a jump knocks out the foe in front.
import * as THREE from 'three';
import { Mode } from 'vatbake/three';
import { Props, makeBanner, makeGoal } from './props.js';

/**
 * @import { VatPlayer } from 'vatbake/three'
 * @typedef {{instance: number, side: number, place: THREE.Vector3, heading: number, goal: THREE.Vector3 | null, foe: Unit | null}} Unit
 */

/** A color multiplies the creature's pink, so the second has to exceed 1 to turn it blue. */
const SIDES = [{ skin: [1, 0.95, 0.9], flag: 0xe8363d }, { skin: [0.16, 1.35, 2.3], flag: 0x2563eb }];
const SQUADS = { deep: 3, wide: 9 }, SQUAD = { ranks: 4, files: 6 }, SPACING = 1.3;
const MARCH_SPEED = 1.1, TURN_SPEED = 4, REACH = 1.25, FADE = 0.25;
const matrix = new THREE.Matrix4(), way = new THREE.Vector3();

export class Army {
  /** By instance. @type {Map<number, Unit>} */
  units = new Map();
  /** @type {Set<Unit>} */
  selected = new Set();
  #goal = makeGoal();
  #props;

  /** @param {VatPlayer} crowd */
  constructor(crowd) {
    this.crowd = crowd;
    this.#props = new Props(crowd, 2 * SQUADS.deep * SQUADS.wide * SQUAD.ranks * SQUAD.files);
    crowd.root.add(this.#goal);
    for (const side of [0, 1]) {
      for (let squad = 0; squad < SQUADS.deep * SQUADS.wide; squad++) this.#muster(side, squad % SQUADS.deep, Math.floor(squad / SQUADS.deep));
    }
    crowd.on('event', ({ instance, name }) => { if (name === 'land') this.#strike(instance); });
  }

  /** @param {Iterable<Unit>} units */
  select(units) {
    this.selected = new Set(units);
  }

  /** Sends the selected units to a point, in the formation that they have. @param {THREE.Vector3} point */
  march(point) {
    const shift = point.clone();
    for (const { place } of this.selected) shift.addScaledVector(place, -1 / this.selected.size);
    for (const unit of this.selected) unit.goal = unit.place.clone().add(shift);
    this.#goal.position.copy(point);
  }

  cheer() {
    for (const unit of this.selected) if (!unit.foe) this.#jump(unit, -0.3 * Math.random());
  }

  /** @param {number} seconds */
  update(seconds) {
    let marching = false;
    for (const unit of this.units.values()) {
      if (!unit.goal) continue;
      marching = true;
      const { name } = this.crowd.getState(unit.instance);
      if (name === 'Idle') this.crowd.play(unit.instance, 'Walk', { fade: FADE, speed: 2.5, time: 0.618 * unit.instance });
      if (name !== 'Jump') this.#step(unit, unit.goal, seconds);
    }
    this.#goal.visible = marching;
    this.#props.ring(this.selected);
  }

  /** @param {number} side @param {number} depth @param {number} column */
  #muster(side, depth, column) {
    const facing = side ? -1 : 1;
    for (let i = 0; i < SQUAD.ranks * SQUAD.files; i++) {
      const back = 3.4 + SPACING * (depth * (SQUAD.ranks + 1) + i % SQUAD.ranks), along = 1 - 0.9 * SPACING * (column * (SQUAD.files + 1.5) + Math.floor(i / SQUAD.ranks));
      const instance = this.crowd.add(), heading = facing * (1.25 + 0.1 * Math.sin(7 * instance));
      /** @type {Unit} */
      const unit = { instance, side, place: new THREE.Vector3(-facing * back, 0, along), heading, goal: null, foe: null };
      this.units.set(instance, unit);
      this.#place(unit);
      this.crowd.setColor(instance, SIDES[side].skin);
      this.crowd.play(instance, 'Idle', { time: 0.618 * instance });
      this.#props.equip(instance, SIDES[side].flag, i > 0);
      if (i === 0) this.crowd.attach(instance, 'Chest', makeBanner(SIDES[side].flag));
    }
  }

  /** @param {Unit} unit @param {THREE.Vector3} goal @param {number} seconds */
  #step(unit, goal, seconds) {
    const left = way.subVectors(goal, unit.place).length(), turn = Math.atan2(way.x, way.z) - unit.heading;
    unit.heading += Math.atan2(Math.sin(turn), Math.cos(turn)) * Math.min(TURN_SPEED * seconds, 1);
    unit.place.add(way.setLength(Math.min(MARCH_SPEED * seconds, left)));
    this.#place(unit);
    for (const other of this.units.values()) {
      if (other.side === unit.side || other.place.distanceToSquared(unit.place) > REACH ** 2) continue;
      unit.foe = other;
      this.#jump(unit, 0);
      if (other.foe) return;
      other.foe = unit;
      return this.#jump(other, 0.3 * (Math.random() - 0.6));
    }
    if (left > 0) return;
    unit.goal = null;
    this.crowd.play(unit.instance, 'Idle', { fade: FADE, time: 2 * Math.random() });
  }

  /** @param {Unit} unit @param {number} time Below 0, it waits. */
  #jump({ instance }, time) {
    this.crowd.play(instance, 'Jump', { mode: Mode.ONCE, fade: FADE, time });
    this.crowd.queue(instance, 'Idle', { fade: FADE });
  }

  /** Whoever lands first wins. @param {number} instance */
  #strike(instance) {
    const unit = /** @type {Unit} */ (this.units.get(instance)), { foe } = unit;
    unit.foe = null;
    if (!foe || !this.units.delete(foe.instance)) return;
    this.selected.delete(foe);
    this.#props.drop(foe.instance);
    this.crowd.remove(foe.instance);
  }

  /** @param {Unit} unit */
  #place({ instance, place, heading }) {
    this.crowd.setMatrix(instance, matrix.makeRotationY(heading).setPosition(place));
  }
}
