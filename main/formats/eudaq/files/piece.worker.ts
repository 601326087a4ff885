import { serve } from '../../../runtime/thread.js';
import { type Piece, PieceDecoder, type PieceDecoding } from './piece-decoder.js';

let decoder: PieceDecoder;

const service = {
  open: (decoding: PieceDecoding): void => void (decoder = new PieceDecoder(decoding)),
  split: (piece: Piece): Piece => decoder.split(piece),
  decodePending: (piece: Piece): Piece => decoder.decodePending(piece),
};
export type PieceService = typeof service;

serve(service);
