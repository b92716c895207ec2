/// <reference types="@webgpu/types" preserve="true" />
import './formats.js';
export { Mode, VatPlayer } from '../webgpu/player.js';
