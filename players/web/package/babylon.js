import './formats.js';
export { Mode, VatPlayer } from '../babylon/player.js';
