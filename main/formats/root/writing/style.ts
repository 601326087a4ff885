/** How ROOT itself draws a new histogram or tree. */
export const FILL_STYLE = { fFillStyle: 1001 };

export const DRAWING_STYLE = {
  ...FILL_STYLE,
  ...{ fLineColor: 602, fLineStyle: 1, fLineWidth: 1 },
  ...{ fMarkerColor: 1, fMarkerStyle: 1, fMarkerSize: 1 },
};

export const AXIS_STYLE = {
  ...{ fNdivisions: 510, fAxisColor: 1, fTickLength: 0.03 },
  ...{ fLabelColor: 1, fLabelFont: 42, fLabelOffset: 0.005, fLabelSize: 0.035 },
  ...{ fTitleColor: 1, fTitleFont: 42, fTitleOffset: 1, fTitleSize: 0.035 },
};
