export {whyNot} from '../runs/availability.js';
