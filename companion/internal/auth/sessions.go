package auth

import "crypto/rand"

// NewSession makes a token for the web app, in two parts of which neither works alone. A browser sends a cookie
// to every port of a host, a job's dev server included, and so the proof is kept where only the app's origin can read it.
func (d Dir) NewSession(grant Token) (cookie, proof string, err error) {
	grant.Web, proof = true, rand.Text()
	cookie, err = d.newToken(grant, proof)
	return cookie, proof, err
}

// VerifySession is Verify for those two parts.
func (d Dir) VerifySession(cookie, proof string) (Token, error) {
	token, err := d.verify(cookie, proof)
	if err == nil && !token.Web {
		return Token{}, errBadToken
	}
	return token, err
}
