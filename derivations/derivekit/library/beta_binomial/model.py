"""Of N tokens, N_1 are "no", each with probability θ. The prior has mean n_1, concentration β."""

from derivekit import Integral, definition, function, gamma, integer, positive, real

N = integer("N", at_least=0)
N_1 = integer("N_1", between=(0, N))
concentration = positive("beta")
theta, n_1 = real("theta n_1", between=(0, 1))
D = real(r"\mathcal{D}")
p = function("p")

prior_no = concentration * n_1
prior_yes = concentration * (1 - n_1)
normaliser = gamma(concentration) / (gamma(prior_no) * gamma(prior_yes))

prior = definition(p(theta), normaliser * theta ** (prior_no - 1) * (1 - theta) ** (prior_yes - 1))
likelihood = definition(p(D, given=theta), theta**N_1 * (1 - theta) ** (N - N_1))
marginal = definition(p(D), Integral(p(D, given=theta) * p(theta), (theta, 0, 1)))

MODEL = (prior, likelihood, marginal)
