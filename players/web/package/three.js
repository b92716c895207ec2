import './formats.js';
export { Mode, VatPlayer } from '../three/player.js';
