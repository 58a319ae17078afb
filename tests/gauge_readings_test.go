package tests

import "testing"

func TestGaugeReadingsThatASampleCannotSettle(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	gaugeReference(t, dir, gaugeKit+`
# In a random gauge, as in a real field, links of the wrong sites have nothing to do with each other.
g = np.linalg.qr(rng.normal(size=(*dims[::-1], 3, 3)))[0]
u = np.stack([g @ u[..., mu, :, :] @ np.roll(g, -1, 3 - mu).swapaxes(-1, -2) for mu in range(4)], 4)
nersc("exchanged", u, DIMENSION_1=8, DIMENSION_4=4); want("exchanged", u)
nersc("wrong-claim", u, PLAQUETTE=0.3)
unit = np.zeros((4, 4, 4, 4, 4, 3, 3), complex) + np.eye(3)
np.save("unit", unit)
unit[0, 0] *= -1
np.save("antiperiodic", unit)
# Unit links but for the first slice, which no sample sees.
u = np.zeros((16, 8, 4, 4, 4, 3, 3), complex) + np.eye(3)
u[:1] = links(dims=(4, 4, 8, 1))
put("ddalphaamg", struct.pack("<4id", 16, 8, 4, 4, 3 * gaugeref.plaquette(u)) + gaugeref.encode(u[..., ::-1, :, :], "<f8"))
`)
	commandMustFail(t, dir, 3, "cat exchanged records/0000/payload", "8,6,2,4", "4,6,2,8")
	readMustEqual(t, "exchanged", commandMustFail(t, dir, 0, "cat exchanged records/0000/payload --byte-order little --no-verify").stdout, read(t, dir, "exchanged.want"))
	commandMustFail(t, dir, 0, "verify --strict wrong-claim ddalphaamg")
	commandMustFail(t, dir, 0, "stats unit.npy")
	commandMustFail(t, dir, 1, "stats antiperiodic.npy", "pyquda")
}
